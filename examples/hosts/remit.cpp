// A host for a Remit module in C++, on the interpreter in WABT.
//
//   g++ -std=c++17 remit.cpp -lwabt -o remit-host
//   ./remit-host policy.wasm call.json…
//
// It prints each call's packed decision and its JSON. A file named *.image replaces the policy from there on.

#include <cstring>
#include <fstream>
#include <iostream>
#include <map>
#include <wabt/binary-reader.h>
#include <wabt/filenames.h>
#include <wabt/interp/binary-reader-interp.h>
#include <wabt/interp/interp.h>

namespace interp = wabt::interp;

class Policy {
 public:
  explicit Policy(const std::string& wasm) {
    interp::ModuleDesc description;
    wabt::Errors errors;
    if (Failed(interp::ReadBinaryInterp("policy", wasm.data(), wasm.size(), {}, &errors, &description))) {
      throw std::runtime_error("This is not a module.");
    }
    auto module = interp::Module::New(store, description);
    instance = interp::Instance::Instantiate(store, module.ref(), {}, &trap);
    if (!instance) throw std::runtime_error("The module did not start.");
    for (size_t index = 0; index < module->export_types().size(); index++) {
      exports[module->export_types()[index].name] = instance->exports()[index];
    }
    if (call("abi_version") != 1) throw std::runtime_error("This module has another ABI.");
  }

  void load_image(const std::string& image) {
    std::memcpy(at(call("reserve_image", image)), image.data(), image.size());
    if (call("load_image", image) != 0) throw std::runtime_error("The image was refused.");
  }

  std::pair<uint32_t, std::string> decide(const std::string& json) {
    if (uint32_t input = call("input", json)) std::memcpy(at(input), json.data(), json.size());
    uint32_t packed = call("decide", json);
    const char* text = at(call("decision"));
    uint32_t length;
    std::memcpy(&length, text, sizeof length);
    return {packed, std::string(text + sizeof length, length)};
  }

 private:
  uint32_t call(const char* name, const interp::Values& parameters = {}) {
    interp::Values results;
    if (Failed(store.UnsafeGet<interp::Func>(exports.at(name))->Call(store, parameters, results, &trap))) {
      throw std::runtime_error("The module trapped, so the call is blocked.");
    }
    return results[0].Get<uint32_t>();
  }

  uint32_t call(const char* name, const std::string& bytes) {
    return call(name, {interp::Value::Make(uint32_t(bytes.size()))});
  }

  // The memory may move when it grows, so it is looked up for each access.
  char* at(uint32_t address) {
    return reinterpret_cast<char*>(store.UnsafeGet<interp::Memory>(exports.at("memory"))->UnsafeData()) + address;
  }

  interp::Store store;
  interp::Trap::Ptr trap;
  interp::Instance::Ptr instance;
  std::map<std::string, interp::Ref> exports;
};

std::string read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("Cannot read " + path);
  return {std::istreambuf_iterator<char>(file), {}};
}

int main(int count, char** paths) {
  Policy policy(read_file(count > 1 ? paths[1] : "policy.wasm"));
  for (int index = 2; index < count; index++) {
    if (wabt::GetExtension(paths[index]) == ".image") {
      policy.load_image(read_file(paths[index]));
    } else {
      auto [packed, decision] = policy.decide(read_file(paths[index]));
      std::cout << packed << " " << decision << "\n";
    }
  }
}
