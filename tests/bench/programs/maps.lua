-- Maps: counts 20,000 pseudo-random keys in an ordered map (an AVL tree, updated in place).
local function height(node) return node and node.height or 0 end

local function measure(node)
  node.height = 1 + math.max(height(node.left), height(node.right))
  return node
end

local function rotate_right(node)
  local top = node.left
  node.left = top.right
  top.right = measure(node)
  return measure(top)
end

local function rotate_left(node)
  local top = node.right
  node.right = top.left
  top.left = measure(node)
  return measure(top)
end

local function balance(node)
  local lean = height(node.left) - height(node.right)
  if lean > 1 then
    if height(node.left.left) < height(node.left.right) then node.left = rotate_left(node.left) end
    return rotate_right(node)
  elseif lean < -1 then
    if height(node.right.right) < height(node.right.left) then node.right = rotate_right(node.right) end
    return rotate_left(node)
  end
  return measure(node)
end

local function insert(node, key, value)
  if not node then return { left = false, right = false, key = key, value = value, height = 1 } end
  if key == node.key then
    node.value = value
    return node
  end
  if key < node.key then node.left = insert(node.left, key, value) else node.right = insert(node.right, key, value) end
  return balance(node)
end

local function get(node, key)
  while node and node.key ~= key do
    if key < node.key then node = node.left else node = node.right end
  end
  return node and node.value or 0
end

local total = 0
for i = tonumber(arg[1]), 1, -1 do
  local counts, seed = false, i
  for _ = 1, 20000 do
    local key = seed % 5000
    local seen = get(counts, key)
    counts = insert(counts, key, seen + 1)
    total = total + seen
    seed = seed * 48271 % 2147483647
  end
end
print(string.format("%d", total))
