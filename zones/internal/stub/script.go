package stub

import (
	_ "embed"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// scriptRuntime is the body of __cordon(message, known, exported, compute). It
// returns a value that throws on any use but for reading a property of known,
// or what compute returns if that does not throw.
//
//go:embed runtime/stub.js
var scriptRuntime string

func script(typed bool) *language {
	const export = `(?:export )?(?:default )?`
	const method = `((?:(?:public|private|protected|static|override|async|get|set) )*\*? ?[\w$#]+\??) ?(<.*?>)? ?(\(.*)`
	functions := "function_declaration generator_function_declaration function_expression generator_function arrow_function method_definition "
	l := &language{
		// A stub prints too, since a server or a retry may catch what it throws.
		fail: "throw (globalThis.console.error(§), new Error(§));", separator: "; ", elided: "any", typed: typed,
		functions: words(functions),
		blocks:    words("statement_block switch_case switch_default"),
		cases:     words("switch_case switch_default"),
		lists:     map[string]string{"statement_block": "top", "class_body": "class", "interface_body": "interface", "object_type": "interface", "enum_body": "enum"},
		rules: rules(
			rule{in: "top", match: export + `(declare )?(const )?enum .*`, text: "$0 {", opens: "enum", closes: "}", advice: adviseValue},
			rule{in: "top", match: export + `(declare )?interface .*`, text: "$0 {", opens: "interface", closes: "}"},
			rule{in: "top", match: export + `(?:declare )?(namespace|module) [\w$.]+`, text: "$0 {", opens: "top", closes: "}"},
			rule{in: "top", match: `(` + export + `(?:declare )?type [\w$]+)(?:<(.*)>)?( =)?`, make: scriptType, advice: adviseType},
			rule{in: "top", match: `(` + export + `(?:abstract )?class\b.*?)( extends ….*)?`, make: scriptClass, opens: "class", closes: "}"},
			rule{in: "top", match: export + `declare .*`, text: "$0;"},
			rule{in: "top", match: `(` + export + `(?:async )?function\b ?\*? ?[\w$]*) ?(<.*?>)? ?(\(.*)`, make: scriptFunction},
			rule{in: "top", match: `(export default|(?:export )?(?:const|let|var) [\w$]+(?::.*?)? =|[\w$]+\.[\w$.]+ =) (?:async )?(?:function\b ?\*? ?[\w$]*)? ?(<.*?>)? ?(\(.*?|[\w$]+)(?: =>|$)`, make: scriptAssigned},
			rule{in: "top", match: `((?:export )?(?:const|let|var)) (.*)`, make: scriptValues},
			rule{in: "class", match: `(\w+ )*abstract .*`, unless: `(export |default )*abstract class `, text: "$0;"},
			rule{in: "class", match: method, unless: `(async )?function\b`, make: scriptFunction},
			rule{in: "class", match: `((?:(?:public|private|protected|static|override|readonly) )*[\w$#]+[?!]?(?:: .*?)?)(?: = .*)?`, make: func(_ *file, _ *slot, m []string) string {
				return strings.Replace(m[1], "!:", ":", 1) + " = __cordon(¶);"
			}},
			rule{in: "interface", match: `(readonly )?[\w$]+\??[:(<].*`, text: "$0;"},
			rule{in: "enum", match: `[\w$]+`, make: func(f *file, s *slot, m []string) string {
				return fmt.Sprintf("%s = %d,", m[0], -f.placeholder(m[0], s.zone))
			}}),
		naming: naming{
			patterns: words("object_pattern array_pattern rest_pattern pair_pattern assignment_pattern object_assignment_pattern"),
			binds: words(`variable_declarator.name function_declaration.name generator_function_declaration.name function_expression.name class_declaration.name class.name
				formal_parameters. required_parameter.pattern optional_parameter.pattern arrow_function.parameter catch_clause.parameter for_in_statement.left
				import_clause. import_specifier.name import_specifier.alias namespace_import. import_require_clause. enum_declaration.name internal_module.name function_signature.name`),
			ignores: words("export_specifier.alias namespace_export. nested_type_identifier.module index_signature.name type_predicate.name"),
			scopes:  words(functions + "function_type method_signature function_signature call_signature construct_signature constructor_type abstract_method_signature"),
		},
		builtin: regexp.MustCompile(`^(require|module|exports|arguments|__dirname|__filename|undefined|eval|jest|globalThis|console|process|Object|Array|String|Number|Boolean|Error|` +
			`TypeError|RangeError|Math|JSON|Date|Promise|Map|Set|WeakMap|Symbol|RegExp|Function|Buffer|window|document|describe|it|test|expect|(set|clear)(Timeout|Interval)|parse(Int|Float))$`),
		finish: finishScript, value: scriptValue,
		loads: func(f *file, function *node) bool {
			for is(function.Parent, "parenthesized_expression") {
				function = function.Parent
			}
			return function.Field == "function" && len(all(function, "async")) == 0 ||
				is(function.Parent, "arguments") && words("describe suite context")[f.text(child(function.Parent.Parent, "function"))]
		},
	}
	if typed {
		l.statement, l.tidy = typedStatement, tidyTyped
		l.fail = strings.Replace(l.fail, "globalThis.console", "(globalThis as any).console", 1)
	}
	return l
}

// scriptValue conceals z in an assigned value. An object keeps its visible properties.
func scriptValue(f *file, path []*node, z *zone) bool {
	i := slices.IndexFunc(path, func(n *node) bool { return n.Field == "value" || n.Field == "right" })
	if i < 0 || z.end > path[i].End && path[0].End > z.end || is(child(path[i].Parent, "name"), "object_pattern", "array_pattern") ||
		!is(path[i].Parent, "variable_declarator", "assignment_expression", "export_statement", "field_definition", "public_field_definition") {
		return false
	}
	if value := path[i]; is(value, "object") && z.fits(value) {
		f.keepEntries(value, z, "__cordon("+z.message+", ", fmt.Sprintf(", %t)", strings.Contains(f.source[path[0].Start:value.Start], "module.exports =")))
	} else {
		f.replace(value.Start, value.End, "__cordon("+z.message)
		f.insert(value.End, ")")
	}
	f.lose(path[0], z)
	return true
}

var (
	scriptExports = regexp.MustCompile(`(?m)^(import|export)\b`)
	// scriptInherits matches where a hidden member may belong to more than a plain object, which alone can be given a stub for any name.
	scriptInherits = regexp.MustCompile(`(?m)^\S.*(Object\.create\(|\.prototype\b)`)
)

func finishScript(f *file) {
	unbound := f.unbound()
	isModule := scriptExports.MatchString(f.source) || f.lang.typed || path.Ext(f.path) == ".mjs"
	texts := make([]string, len(f.slots))
	for i, s := range f.slots {
		texts[i] = f.declare(s)
	}
	for i, s := range f.slots {
		text, hidden := texts[i], s.zone.Signatures == nil && !s.spill
		if is(s.list, "class_body") {
			text += f.scriptMembers(s, strings.Join(texts, " "))
		}
		if s.spill && text != "" {
			text = f.lang.separator + text
		}
		if hidden && (isModule || s.list != f.root || scriptInherits.MatchString(f.source)) {
			f.advise(adviseInterface)
		}
		if s.list == f.root && (!s.spill || len(unbound) > 0) {
			text += f.scriptUnbound(s, unbound)
			unbound = nil
		}
		if hidden && s.list == f.root && !isModule {
			text += fmt.Sprintf(`; if (typeof module == "object" && module.exports && Object.getPrototypeOf(module.exports) == Object.prototype) Object.setPrototypeOf(module.exports, __cordon(%s, Object.create(null, Object.getOwnPropertyDescriptors(Object.prototype)), true));`, f.suspect().message)
		}
		f.replace(s.start, s.end, text)
	}
	f.guardLoading(func(z *zone, value *node) (string, string) {
		if is(value.Parent, "expression_statement") && !strings.Contains(f.source, "export") || is(value, "object", "array") && len(all(value, "call_expression", "binary_expression", "member_expression", "template_string", "spread_element")) == 0 {
			return "", "" // a script's own statement is a use, and a literal only stores a stub
		}
		return "__cordon(" + z.message + ", null, false, () => (", "))"
	})
	if !slices.ContainsFunc(f.edits, func(e edit) bool { return strings.Contains(e.text, "__cordon(") }) {
		return
	}
	header := "function __cordon(...all)"
	if f.lang.typed {
		header = "function __cordon(...all: any[]): any"
	}
	if !f.hasHome() {
		f.home = last(f.root.Children).End
	}
	f.insert(f.home, fmt.Sprintf(`; %s { return Function("make", "message", "known", "exported", "compute", %s)(__cordon, ...all); }`, header, strconv.Quote(scriptRuntime)))
}

// scriptUnbound declares the names that visible code uses and nothing defines. A global keeps its value.
func (f *file) scriptUnbound(s *slot, unbound []*node) (text string) {
	globals, cast := "globalThis", ""
	if f.lang.typed {
		globals, cast = "(globalThis as any)", ": any"
	}
	z := f.suspect()
	for _, n := range unbound {
		name := f.text(n)
		isTag := strings.HasPrefix(n.Parent.Kind, "jsx_") && n.Field == "name" && name == strings.ToLower(name)
		if export := above(n, words("export_statement")); f.defined[name] || isTag || child(export, "source") != nil || strings.Contains(f.source, "typeof "+name+" ") ||
			f.lang.typed && regexp.MustCompile(`\b(class|interface|type) `+regexp.QuoteMeta(name)+`\b`).MatchString(f.source) {
			continue
		}
		f.lost[name] = z
		if n.Start < s.start && above(n, f.lang.functions) == nil { // only a function can be used before its definition
			text += fmt.Sprintf("; function %s(..._%s)%s { %s }", name, cast, cast, f.plainFailure(z))
		} else {
			text += fmt.Sprintf("; var %s%s = %q in globalThis ? %s.%[1]s : __cordon(%[5]s);", name, cast, name, globals, z.message)
		}
	}
	return text
}

// scriptMembers declares the private names that a class uses, and the methods that it calls, if nothing else can.
func (f *file) scriptMembers(s *slot, declared string) (text string) {
	defined := set{}
	for _, n := range entries(s.list) {
		for _, name := range n.Names {
			defined[name] = !f.isCut(n)
		}
	}
	for _, n := range all(s.list, "member_expression") {
		name := f.text(child(n, "property"))
		isCalled := n.Field == "function" && is(child(n, "object"), "this") && child(s.list.Parent, "class_heritage") == nil && !strings.Contains(f.text(s.list), "this."+name+" =")
		key := fmt.Sprint(s.list.Start, name)
		if (strings.HasPrefix(name, "#") || isCalled && s.zone.Signatures == nil) && !defined[name] && !f.defined[key] && !regexp.MustCompile(regexp.QuoteMeta(name)+`\b`).MatchString(declared) {
			f.defined[key] = true
			text += " " + name + " = __cordon(" + s.zone.message + ");"
		}
	}
	return text
}
