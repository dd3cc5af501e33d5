-- List pipelines: range, map, filter, map and sum over 1,000 linked cells.
local function range(from, to)
  local list = false
  for x = to, from, -1 do list = { x, list } end
  return list
end

local function map(f, list)
  local start = { 0, false }
  local last = start
  while list do
    local cell = { f(list[1]), false }
    last[2], last, list = cell, cell, list[2]
  end
  return start[2]
end

local function filter(keep, list)
  local start = { 0, false }
  local last = start
  while list do
    if keep(list[1]) then
      local cell = { list[1], false }
      last[2], last = cell, cell
    end
    list = list[2]
  end
  return start[2]
end

local function sum(list)
  local total = 0
  while list do total, list = total + list[1], list[2] end
  return total
end

local function pipeline(k)
  local scaled = map(function(x) return x * 3 + k end, range(1, 1000))
  local kept = filter(function(x) return x % 5 ~= 0 end, scaled)
  return sum(map(function(x) return x % 1000 end, kept))
end

local total = 0
for i = tonumber(arg[1]), 1, -1 do total = total + pipeline(i) end
print(string.format("%d", total))
