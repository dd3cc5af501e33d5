-- Uses the language server as a person would, in a Neovim that the documented lines have set up.
-- It keeps to what Neovim has had since 0.7. editors.rs runs it in an empty project.

local PATIENCE_MS = 120000
local api, lsp = vim.api, vim.lsp

local function expect(got, wanted)
  assert(vim.deep_equal(got, wanted), ("expected %s, got %s"):format(vim.inspect(wanted), vim.inspect(got)))
end

local function wait_until(what, check)
  assert(vim.wait(PATIENCE_MS, check, 5), "gave up waiting until " .. what)
end

local function line(number)
  return vim.fn.getline(number)
end

local function errors()
  return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })
end

local function open(file)
  vim.cmd("edit " .. vim.fn.fnameescape(file))
  wait_until("the server has " .. file, function()
    local _, client = next(lsp.get_clients and lsp.get_clients({ bufnr = 0 }) or lsp.buf_get_clients(0))
    return client ~= nil and client.initialized
  end)
end

--- The column of a word, in bytes from 0.
local function column(number, word)
  return assert(line(number):find(word, 1, true), word) - 1
end

local function point_at(number, word)
  api.nvim_win_set_cursor(0, { number, column(number, word) })
end

local function diagnostics_and_a_fix()
  api.nvim_buf_set_lines(0, 2, 3, true, { 'main = ("größe 😀", doubel (length [1 2]))' })
  wait_until("the misspelling is marked", function()
    return #errors() > 0
  end)
  local found = errors()[1]
  expect({ #errors(), found.lnum, found.col, found.end_col }, { 1, 2, column(3, "doubel"), column(3, " (length") })

  vim.ui.select = function(actions, _, choose)
    choose(actions[1], 1)
  end
  point_at(3, "doubel")
  lsp.buf.code_action()
  wait_until("the fix has mended the error", function()
    return #errors() == 0
  end)
  expect(line(3), 'main = ("größe 😀", double (length [1 2]))')
  expect(vim.fn.readfile("main.sno")[3], "main = 0")
end

local function hover()
  point_at(3, "double")
  lsp.buf.hover()
  wait_until("a window floats", function()
    return #api.nvim_list_wins() == 2
  end)
  local window = api.nvim_list_wins()[2]
  local shown = table.concat(api.nvim_buf_get_lines(api.nvim_win_get_buf(window), 0, -1, true), "\n")
  api.nvim_win_close(window, true)
  for _, part in ipairs({ "Int -> Int", "n >= 0", "Twice the size, naïvely." }) do
    assert(shown:find(part, 1, true), shown)
  end
end

--- Jumps to a definition, and gives its file.
local function follow(word)
  local from = api.nvim_get_current_buf()
  point_at(3, word)
  lsp.buf.definition()
  wait_until("the definition of " .. word .. " is open", function()
    return api.nvim_get_current_buf() ~= from
  end)
  expect({ vim.fn.expand("<cword>"), vim.fn.col(".") }, { word, vim.fn.indent(".") + 1 })
  local file = api.nvim_buf_get_name(0)
  api.nvim_set_current_buf(from)
  return file
end

local function definitions()
  expect(follow("double"), vim.fn.getcwd() .. "/lib/maße.sno")
  local library = follow("length")
  assert(not vim.startswith(library, vim.fn.getcwd()), library)
  expect(vim.fn.filereadable(library), 1)
end

local function references()
  local window = api.nvim_get_current_win()
  point_at(3, "double")
  lsp.buf.references()
  wait_until("the references are listed", function()
    return #vim.fn.getqflist() > 0
  end)
  local places = {}
  for _, item in ipairs(vim.fn.getqflist()) do
    expect(item.text:sub(item.col, item.col + 5), "double")
    table.insert(places, vim.fn.fnamemodify(api.nvim_buf_get_name(item.bufnr), ":t") .. ":" .. item.lnum)
  end
  table.sort(places)
  expect(places, { "main.sno:3", "maße.sno:2", "maße.sno:4", "never opened.sno:2" })
  vim.cmd("cclose")
  api.nvim_set_current_win(window)
end

local function rename()
  point_at(3, "double")
  lsp.buf.rename("verdoppeln_ü")
  wait_until("the name has changed", function()
    return line(3):find("verdoppeln_ü", 1, true) ~= nil
  end)
  vim.cmd("silent wall")
  expect(vim.fn.readfile("never opened.sno")[2], 'test "😀 double" = verdoppeln_ü 1 == 2')
  expect(vim.fn.system({ "sno", "run", "main.sno" }), "{fst = größe 😀, snd = 4}\n")
end

local function completion()
  api.nvim_buf_set_lines(0, 3, 3, true, { 'other = ("😀", verd' })
  vim.o.completeopt = "menuone,noinsert"
  -- The menu opens only in Insert mode, so Neovim waits there until one of these timers leaves it.
  local accept = vim.fn.timer_start(5, function(timer)
    if vim.fn.pumvisible() == 1 then
      vim.fn.timer_stop(timer)
      api.nvim_input("<C-y><Esc>")
    end
  end, { ["repeat"] = -1 })
  local limit = vim.fn.timer_start(PATIENCE_MS, function()
    api.nvim_input("<Esc>")
  end)
  api.nvim_feedkeys(api.nvim_replace_termcodes("GA<C-x><C-o>", true, false, true), "x!", false)
  vim.fn.timer_stop(accept)
  vim.fn.timer_stop(limit)
  expect(line(4), 'other = ("😀", verdoppeln_ü')
end

local function formatting()
  api.nvim_buf_set_lines(0, 3, 4, true, { "other   =", '      ("😀",1+2)  -- é' })
  if lsp.buf.format then
    lsp.buf.format({ timeout_ms = PATIENCE_MS })
  else
    lsp.buf.formatting_sync(nil, PATIENCE_MS)
  end
  expect(api.nvim_buf_get_lines(0, 3, -1, true), { "other =", '  ("😀", 1 + 2)  -- é' })
end

local function verdicts()
  local function shown()
    local titles = {}
    for _, mark in ipairs(api.nvim_buf_get_extmarks(0, api.nvim_get_namespaces().synoema, 0, -1, { details = true })) do
      table.insert(titles, mark[2] + 1 .. " " .. mark[4].virt_text[1][1])
    end
    return table.concat(titles, "\n")
  end
  local function wait_for(start)
    wait_until("the verdict is " .. start, function()
      return vim.startswith(shown(), start)
    end)
  end
  local function edit(first, last, lines)
    api.nvim_buf_set_lines(0, first, last, true, lines)
    -- Neovim sends this only from its main loop, which a script keeps waiting.
    vim.cmd("doautocmd TextChanged")
    expect(shown(), "")
  end

  vim.cmd("silent wall")
  open("valve.sno")
  wait_for("2 proved")
  vim.fn.writefile({ "top = 101" }, "top.sno")
  wait_for("2 counterexample: level = 101")
  edit(3, 4, { "rule_valve level = min level (top - 1)" })
  wait_for("2 proved")
  edit(3, 4, { "rule_valve level = min level nothing" })
  wait_for("2 not verified")
end

vim.fn.mkdir("lib")
for file, lines in pairs({
  ["top.sno"] = { "top = 100" },
  ["valve.sno"] = { 'import "top.sno"', "rule_valve : Int -> Int", "  ensures result <= 100", "rule_valve level = min level top" },
  ["sno.toml"] = { "[dependencies]" },
  ["main.sno"] = { 'import "lib/maße.sno"', "", "main = 0" },
  ["never opened.sno"] = { 'import "lib/maße.sno"', 'test "😀 double" = double 1 == 2' },
  ["lib/maße.sno"] = { "--- Twice the size, naïvely.", "double : Int -> Int", "  requires n >= 0", "double n = n * 2" },
}) do
  vim.fn.writefile(lines, file)
end

open("main.sno")
expect(vim.bo.filetype, "synoema")
diagnostics_and_a_fix()
hover()
definitions()
references()
rename()
completion()
formatting()
verdicts()
io.stdout:write("every step passed\n")
vim.cmd("qall!")
