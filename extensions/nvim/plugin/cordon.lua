if not vim.g.loaded_cordon then
  require("cordon").setup()
end
