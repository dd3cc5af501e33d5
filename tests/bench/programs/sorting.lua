-- Sorting: a top-down merge sort of 5,000 pseudo-random numbers in linked cells, relinked in place.
local function randoms(n, seed)
  local list = false
  for _ = 1, n do list, seed = { seed % 100000, list }, seed * 48271 % 2147483647 end
  return list
end

local function merge(xs, ys)
  local start = { 0, false }
  local last = start
  while xs and ys do
    if xs[1] <= ys[1] then
      last[2], last, xs = xs, xs, xs[2]
    else
      last[2], last, ys = ys, ys, ys[2]
    end
  end
  last[2] = xs or ys
  return start[2]
end

local function merge_sort(list)
  if not list or not list[2] then return list end
  local left, right = false, false
  while list do
    local cell = list
    list = cell[2]
    cell[2], right, left = right, left, cell
  end
  return merge(merge_sort(left), merge_sort(right))
end

local function checksum(list)
  local hash = 0
  while list do hash, list = (hash * 31 + list[1]) % 1000003, list[2] end
  return hash
end

local total = 0
for i = tonumber(arg[1]), 1, -1 do total = total + checksum(merge_sort(randoms(5000, i))) end
print(string.format("%d", total))
