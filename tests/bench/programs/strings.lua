-- Strings: formats 200 words, joins them, changes case, splits and searches.
local function pass(k)
  local items = {}
  for n = 1, 200 do items[n] = "item-" .. (k + n * 37) end
  local total = 0
  for word in table.concat(items, ","):upper():gmatch("[^,]+") do
    if word:find("42", 1, true) then total = total + #word end
  end
  return total
end

local total = 0
for i = tonumber(arg[1]), 1, -1 do total = total + pass(i) end
print(string.format("%d", total))
