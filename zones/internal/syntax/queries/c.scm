; What C and C++ share.
(function_definition declarator: (_) @name body: (_)? @body) @function
(declaration declarator: (_) @name) @value
(field_declaration declarator: (_) @name) @value
(declaration declarator: (function_declarator declarator: (identifier))) @function
(field_declaration declarator: (function_declarator declarator: (field_identifier))) @function
(type_definition declarator: (_) @name) @value
(struct_specifier name: (_) @name body: (_) @body) @type
(union_specifier name: (_) @name body: (_) @body) @type
(enum_specifier name: (_) @name body: (_) @body) @type
(enumerator name: (_) @name) @value
(preproc_def name: (_) @name) @value
(preproc_function_def name: (_) @name) @value

[(preproc_if) (preproc_ifdef) (preproc_else) (preproc_elif) (linkage_specification) (declaration_list)
 (type_definition) (declaration) (field_declaration) (struct_specifier) (union_specifier) (enum_specifier)
 (field_declaration_list) (enumerator_list)] @scope
[(attribute_specifier) (attribute_declaration) (ms_declspec_modifier)] @decorator
[(parameter_declaration) (preproc_params) (type_descriptor)] @show
[(preproc_arg) (bitfield_clause) (argument_list) (initializer_list) (gnu_asm_expression)] @omit

[(compound_statement) (declaration_list) (field_declaration_list)] @block
[(initializer_list) (enumerator_list) (preproc_if) (preproc_ifdef) (preproc_else)] @list
(concatenated_string) @plain
[(call_expression) (field_expression) (subscript_expression)] @chain
[(binary_expression) (comma_expression)] @run
["#if" "#ifdef" "#ifndef"] @open
"#endif" @close
[(preproc_def) (preproc_function_def)] @macro
