(jsx_opening_element) @open
(jsx_closing_element) @close
