// Reads a Markdown page into the parts that are checked.

const FENCE = /^( *)(`{3,})(.*)\n([\s\S]*?)^\1\2[ \t]*$/gm;

/** The fenced blocks. In "```yaml title=policy.yaml faulty", `faulty` is a flag. */
export function blocksOf(markdown) {
  return [...markdown.matchAll(FENCE)].map(({ 1: indent, 3: info, 4: body, index }) => {
    const [language = "", ...words] = info.trim().split(/\s+/);
    return {
      language,
      title: words.find((word) => word.startsWith("title="))?.slice("title=".length),
      flags: words.filter((word) => !word.startsWith("title=")),
      text: body.replace(new RegExp(`^${indent}`, "gm"), ""),
      line: markdown.slice(0, index).split("\n").length,
    };
  });
}

/** The targets of links and images that stay inside the project. */
export function localLinksOf(markdown) {
  const prose = markdown.replace(FENCE, "").replace(/`[^`\n]*`/g, "");
  const links = prose.matchAll(/\]\(([^)\s]+)[^)]*\)|^\[[^\]]+\]: (\S+)|\b(?:src|href)="([^"]+)"/gm);
  return [...links].map((link) => link[1] ?? link[2] ?? link[3]).filter((target) => !/^[a-z]+:/i.test(target));
}

/** The anchors that GitHub gives to the headings. */
export function anchorsOf(markdown) {
  return [...markdown.replace(FENCE, "").matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-"),
  );
}

/** The commands of a shell session, each with the output shown under it. */
export function commandsOf(session) {
  return session
    .split(/^\$ /m)
    .slice(1)
    .map((entry) => {
      const [command] = /^(?:.*\\\n)*.*/.exec(entry);
      return { command, shown: entry.slice(command.length + 1) };
    });
}

/** Whether output is as shown. `…` stands for any text, and the amount of white space does not matter. */
export function isAsShown(output, shown) {
  const squeezed = (text) => text.replace(/\s+/g, " ").trim();
  const pieces = shown.split("…").map((piece) => squeezed(piece).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return new RegExp(`^${pieces.join(".*?")}$`).test(squeezed(output));
}
