-- Plugin managers load only a repository's root. The Neovim plugin itself is in nvim/.
local this_file = vim.fn.fnamemodify(debug.getinfo(1, 'S').source:sub(2), ':p')
local home = vim.fs.joinpath(vim.fs.dirname(vim.fs.dirname(this_file)), 'nvim')
vim.opt.runtimepath:append(home)
dofile(vim.fs.joinpath(home, 'plugin', 'daimon.lua'))
