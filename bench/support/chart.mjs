// The bar chart of docs/performance.md.

const [WIDTH, LABEL_WIDTH, BAR_WIDTH, ROW_HEIGHT] = [720, 150, 480, 28];

/**
 * @param {string} title
 * @param {Record<string, number>} microseconds
 * @returns {string} SVG, with a bar for each engine's decisions a second
 */
export function chartOf(title, microseconds) {
  const rates = Object.entries(microseconds)
    .map(([name, time]) => [name, 1e6 / time])
    .sort(([, left], [, right]) => right - left);
  const bars = rates.map(([name, rate], index) => {
    const [y, width] = [44 + index * ROW_HEIGHT, Math.max(1, Math.round((BAR_WIDTH * rate) / rates[0][1]))];
    return `  <text x="${LABEL_WIDTH - 10}" y="${y + 15}" text-anchor="end">${name}</text>
  <rect x="${LABEL_WIDTH}" y="${y}" width="${width}" height="20" fill="${name === "Remit" ? "#3b4fd8" : "#a9b0c0"}" />
  <text x="${LABEL_WIDTH + width + 8}" y="${y + 15}">${Number(rate.toPrecision(2)).toLocaleString("en")}</text>`;
  });
  const height = 52 + rates.length * ROW_HEIGHT;
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" font-family="sans-serif" font-size="14">
  <title>${title}</title>
  <rect width="${WIDTH}" height="${height}" fill="#fff" />
  <text x="${LABEL_WIDTH}" y="26" font-weight="bold">${title}</text>
${bars.join("\n")}
</svg>
`;
}
