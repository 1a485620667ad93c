/** Options that mean the same, by the words that a command starts with. A rule that names one sees the others. */
export const SYNONYMS: Record<string, string[]> = {
  rm: ["-r -R --recursive", "-f --force"],
  cp: ["-r -R -a --recursive --archive", "-f --force"],
  mv: ["-f --force"],
  ln: ["-s --symbolic", "-f --force"],
  chmod: ["-R --recursive"],
  chown: ["-R --recursive"],
  sed: ["-i --in-place"],
  grep: ["-r -R --recursive --dereference-recursive"],
  curl: [
    "-X --request",
    "-d --data --data-binary --data-raw --data-urlencode --json",
    "-T --upload-file",
    "-F --form",
    "-k --insecure",
  ],
  "git push": ["-f --force", "-d --delete"],
  "git clean": ["-f --force"],
  "git checkout": ["-f --force"],
  "git switch": ["-f --force --discard-changes"],
  "git branch": ["-d --delete", "-f --force"],
  "git tag": ["-d --delete", "-f --force"],
  "git commit": ["-n --no-verify", "-a --all"],
  "git grep": ["-O --open-files-in-pager"],
  npm: ["-g --global"],
  kubectl: ["-n --namespace", "-A --all-namespaces"],
};

/** To these, `-delete` is one option rather than six. */
export const WORD_OPTION_PROGRAMS = [
  "find",
  "go",
  "java",
  "terraform",
  "tofu",
  "openssl",
  "ffmpeg",
  "xcodebuild",
  "gcc",
  "clang",
];
