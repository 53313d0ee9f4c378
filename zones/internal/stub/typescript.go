package stub

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// This file declares JavaScript's signatures again, with their types in TypeScript.

var (
	scriptName      = regexp.MustCompile(`[\w$#]*$`)
	scriptParameter = regexp.MustCompile(`^((?:(?:public|private|protected|readonly) )*)(\.\.\.)?([\w$]+|\{.*?\}|\[.*?\])\??(: .*)?$`)
)

// scriptParameters rewrites "(a: A): R" so that every argument may be left out, as its default would allow.
func (f *file) scriptParameters(rest string, isAccessor bool) string {
	end, depth := 0, 0
	for ; end < len(rest) && (end == 0 || depth > 0); end++ {
		depth += strings.Count(rest[end:end+1], "(") - strings.Count(rest[end:end+1], ")")
	}
	if end < 2 {
		return "(..._)"
	}
	var list []string
	for i, parameter := range split(rest[1 : end-1]) {
		m := scriptParameter.FindStringSubmatch(parameter)
		if m == nil {
			m = []string{"", "", "", "{}", ""}
		}
		if strings.ContainsAny(m[3], "{[") || f.lang.typed && m[1] == "" && m[3] != "this" && !regexp.MustCompile(`\b`+regexp.QuoteMeta(m[3])+`\b`).MatchString(rest[end:]) {
			m[3] = fmt.Sprint("_", i) // the checker lets such a name go unused
		}
		if f.lang.typed && m[2] == "" && m[3] != "this" && !isAccessor {
			m[3] += "?"
		}
		if f.lang.typed && m[4] == "" {
			m[4] = ": any"
		}
		list = append(list, strings.Join(m[1:], ""))
	}
	return "(" + strings.Join(list, ", ") + ")" + rest[end:]
}

// scriptHeader gives type parameters, parameters and the result, which TypeScript would otherwise take for void.
func (f *file) scriptHeader(head, generics, rest string) string {
	text := generics + f.scriptParameters(rest, strings.Contains(" "+head, " set "))
	if !f.lang.typed || !strings.HasSuffix(text, ")") || strings.Contains(text, "): ") || strings.HasSuffix(head, "constructor") || strings.Contains(" "+head, " set ") {
		return text
	}
	if strings.Contains(head, "async ") && !strings.Contains(head, "*") {
		return text + ": Promise<any>"
	}
	return text + ": any"
}

// scriptFunction declares a function or method: m has the words up to the name, the type parameters and the rest.
func scriptFunction(f *file, s *slot, m []string) string {
	f.defined[scriptName.FindString(m[1])] = true
	text := m[1] + f.scriptHeader(m[1], m[2], m[3])
	next := s.signatures[slices.Index(s.signatures, m[0])+1:]
	if strings.HasSuffix(f.path, ".d.ts") || f.lang.typed && len(next) > 0 && (strings.HasPrefix(next[0], m[1]+"(") || strings.HasPrefix(next[0], m[1]+"<")) {
		return text + ";" // an overload
	}
	if strings.HasSuffix(m[1], "constructor") && (child(s.list.Parent, "class_heritage") != nil || f.defined["extends"]) && f.lang.typed {
		return text + " { super(...(__cordon(¶) as [])); § }"
	}
	if !is(s.list, "class_body") {
		f.lost[scriptName.FindString(m[1])] = s.zone
	}
	return text + " { § }"
}

// scriptAssigned declares a function that is a value: m has the words before it, its type parameters and the rest.
func scriptAssigned(f *file, s *slot, m []string) string {
	if fields := strings.Fields(strings.TrimPrefix(m[1], "export ")); len(fields) > 2 {
		name := strings.TrimSuffix(fields[1], ":")
		f.defined[name], f.lost[name] = true, s.zone
	}
	return m[1] + " function " + f.scriptHeader("", m[2], m[3]) + " { § };"
}

// scriptValues declares variables: m has the keywords and the names with their types.
func scriptValues(f *file, s *slot, m []string) (text string) {
	for _, part := range split(m[2]) {
		name, _, _ := strings.Cut(part, ":")
		if scriptName.FindString(name) == name {
			f.defined[name], f.lost[name] = true, s.zone
			text += m[1] + " " + part + " = __cordon(¶); "
		}
	}
	return text
}

// scriptClass opens a class: m has its header, without a base that the signature leaves out.
func scriptClass(f *file, _ *slot, m []string) string {
	_, name, _ := strings.Cut(m[1]+" ", "class ")
	f.defined[name[:max(strings.IndexAny(name, " <"), 0)]] = true
	f.defined["extends"] = strings.Contains(m[1], " extends ") && !strings.HasSuffix(m[1], ">")
	return m[1] + " {"
}

// scriptType declares an alias as any: m has the words up to its name, and its type parameters.
func scriptType(f *file, _ *slot, m []string) string {
	f.defined[scriptName.FindString(m[1])] = true
	if m[2] == "" {
		return m[1] + " = any;"
	}
	return m[1] + "<" + strings.Join(split(m[2]), " = any, ") + " = any> = any;"
}

// typedStatement uses the parameters and locals in scope, for a checker that wants each used.
func typedStatement(f *file, at *node, _ *zone, plain string) string {
	var names []string
	for n := at; above(n, f.lang.functions) != nil; n = n.Parent {
		for _, s := range n.Parent.Children {
			if s.End > n.Start || !is(s, "formal_parameters", "lexical_declaration", "variable_declaration") && s.Field != "parameter" && (s.Field != "left" || !is(s.Parent, "for_in_statement")) {
				continue
			}
			walk(s, func(c *node) bool {
				if place, _ := f.lang.naming.placeOf(c); is(c, "identifier", "shorthand_property_identifier_pattern") && f.lang.naming.binds[place] {
					names = append(names, f.text(c))
				}
				return !f.lang.naming.scopes[c.Kind]
			})
		}
	}
	if len(names) == 0 {
		return plain
	}
	return "void (() => [" + strings.Join(names, ", ") + "]); " + plain
}

// tidyTyped removes the imports that nothing uses any more, as the compiler would, and uses idle definitions.
func tidyTyped(f *file) {
	count := map[string]int{}
	for _, n := range all(f.root, "identifier", "type_identifier", "shorthand_property_identifier") {
		count[f.text(n)]++
	}
	for _, n := range all(f.root, "import_specifier") {
		if _, rest := siblings(n); count[f.text(last(n.Children))] == 1 && is(rest[0], ",") {
			f.replace(n.Start, rest[0].End, "")
		} else if count[f.text(last(n.Children))] == 1 {
			f.replace(n.Start, n.End, "")
		}
	}
	for _, n := range f.root.Children {
		for _, name := range definedBy(n) {
			if count[name] == 1 && is(n, "function_declaration", "lexical_declaration", "class_declaration") {
				f.insert(n.End, "; void "+name+";")
			}
		}
	}
}
