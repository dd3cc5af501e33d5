-- Trees: builds, walks and frees complete binary trees of depth 14.
local function build(depth, label)
  if depth == 0 then return false end
  return { build(depth - 1, 2 * label), label % 7, build(depth - 1, 2 * label + 1) }
end

local function weigh(tree)
  if not tree then return 0 end
  return weigh(tree[1]) + tree[2] + weigh(tree[3])
end

local total = 0
for i = tonumber(arg[1]), 1, -1 do total = total + weigh(build(14, i)) end
print(string.format("%d", total))
