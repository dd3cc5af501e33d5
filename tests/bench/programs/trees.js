// Trees: builds, walks and frees complete binary trees of depth 14.
function build(depth, label) {
  if (depth === 0) return null;
  return { left: build(depth - 1, 2 * label), value: label % 7, right: build(depth - 1, 2 * label + 1) };
}

function weigh(tree) {
  return tree === null ? 0 : weigh(tree.left) + tree.value + weigh(tree.right);
}

function main(size) {
  let total = 0;
  for (let i = size; i > 0; i--) total += weigh(build(14, i));
  return total;
}

console.log(String(main(Number(process.argv[2]))));
