# What selene may take as given.
base: lua51
globals:
  vim:
    any: true
  assert:
    args:
      - type: any
      - type: any
        required: false
