(function_definition name: (_) @name body: (_) @body) @function
(class_definition name: (_) @name body: (_) @body) @type
(assignment left: (identifier) @name) @value
(assignment left: (pattern_list (identifier) @name)) @value
(type_alias_statement . (type) @name) @value

[(decorated_definition) (expression_statement)] @wrapper
[(block) (if_statement) (elif_clause) (else_clause) (try_statement) (except_clause) (finally_clause)] @scope
(decorator) @decorator
[(attribute) (subscript) (pattern_list) (list_splat_pattern) (dictionary_splat_pattern)
 (keyword_separator) (positional_separator) (none) (ellipsis)] @show
(type [(binary_operator) (list)] @show)
(binary_operator left: (binary_operator operator: "|") @show)
(subscript subscript: [(list) (binary_operator operator: "|")] @show)

(block) @block
[(dictionary) (list) (set) (tuple)] @list
[(decorated_definition) (expression_statement) (concatenated_string)] @plain
[(call) (attribute) (subscript)] @chain
[(binary_operator) (boolean_operator)] @run
[(elif_clause) (else_clause)] @clause
[(except_clause) (except_group_clause) (finally_clause)] @handler
(decorated_definition definition: (_) @clause)
(decorator) @clause
