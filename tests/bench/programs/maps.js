// Maps: counts 20,000 pseudo-random keys in an ordered map (an AVL tree, updated in place).
const height = (node) => (node === null ? 0 : node.height);

function measure(node) {
  node.height = 1 + Math.max(height(node.left), height(node.right));
  return node;
}

function rotateRight(node) {
  const top = node.left;
  node.left = top.right;
  top.right = measure(node);
  return measure(top);
}

function rotateLeft(node) {
  const top = node.right;
  node.right = top.left;
  top.left = measure(node);
  return measure(top);
}

function balance(node) {
  const lean = height(node.left) - height(node.right);
  if (lean > 1) {
    if (height(node.left.left) < height(node.left.right)) node.left = rotateLeft(node.left);
    return rotateRight(node);
  }
  if (lean < -1) {
    if (height(node.right.right) < height(node.right.left)) node.right = rotateRight(node.right);
    return rotateLeft(node);
  }
  return measure(node);
}

function insert(node, key, value) {
  if (node === null) return { left: null, right: null, key, value, height: 1 };
  if (key === node.key) {
    node.value = value;
    return node;
  }
  if (key < node.key) node.left = insert(node.left, key, value);
  else node.right = insert(node.right, key, value);
  return balance(node);
}

function get(node, key) {
  while (node !== null && node.key !== key) node = key < node.key ? node.left : node.right;
  return node === null ? 0 : node.value;
}

function count(seed) {
  let counts = null;
  let total = 0;
  for (let left = 20000; left > 0; left--, seed = (seed * 48271) % 2147483647) {
    const key = (seed % 5000) | 0;
    const seen = get(counts, key);
    counts = insert(counts, key, seen + 1);
    total += seen;
  }
  return total;
}

let total = 0;
for (let i = Number(process.argv[2]); i > 0; i--) total += count(i);
console.log(String(total));
