package stub

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"
)

// A language says how to write stubs in it. Kinds of node are those of its grammar.
type language struct {
	fail      string // a statement that fails with the message §
	escaped   string // what takes a backslash in a string, besides itself and the quote
	wide      string // the format of a character beyond ASCII, if it needs one
	separator string // goes between two statements on a line
	elided    string // stands for what a signature leaves out
	compiled  bool   // a name must be defined before the program runs
	typed     bool   // not compiled, but a checker wants as much of locals

	functions set
	blocks    set               // lists of statements
	cases     set               // the blocks that follow a label in a switch
	lists     map[string]string // lists of definitions, and the sort of each for rules
	literals  map[string]string // lists of values in braces, and what an empty one holds
	rules     []rule
	naming    naming
	builtin   *regexp.Regexp // names that need no definition
	imports   *regexp.Regexp // text that brings in names which it does not spell

	finish    func(*file)                                           // fills the slots
	loads     func(f *file, function *node) bool                    // whether it runs when the file loads
	value     func(f *file, path []*node, z *zone) bool             // conceals z in the value of the definition path[0]
	refuses   func(f *file, block *node) bool                       // whether a stub must take in more than block
	grow      func(f *file, first *node) *node                      // the statement where a stub must start
	hoisted   func(statement *node) bool                            // whether it must outlast a stub before it
	statement func(f *file, at *node, z *zone, plain string) string // adds what a failure needs in its place
	slot      func(f *file, s *slot, text string) string            // adds what declarations need in theirs
	tidy      func(*file)                                           // mends what the stubs left unused
}

// languages is keyed by the names that package syntax gives them.
// They are made on first use, since their patterns take longer than all the rest of start-up.
var languages = sync.OnceValue(func() map[string]*language {
	return map[string]*language{
		"Python": python(), "Go": golang(), "Rust": rust(), "Java": java(), "C": c(), "C++": cpp(),
		"JavaScript": script(false), "TypeScript": script(true), "TSX": script(true),
		"C#": parsing(language{
			fail:      "throw new System.NotSupportedException(§);",
			functions: words("method_declaration constructor_declaration destructor_declaration operator_declaration conversion_operator_declaration accessor_declaration lambda_expression"),
			blocks:    words("block"),
			lists:     map[string]string{"declaration_list": "top", "enum_member_declaration_list": "enum"},
			rules: rules(
				rule{in: "top", match: `(.* )?(class|struct|interface) .*`, text: "$0 {", opens: "type", closes: "}"},
				rule{in: "top type", match: `(.* )?(abstract|extern|delegate|record) .*\)`, text: "$0;"},
				rule{in: "top type", match: `.*\)( where .*)?`, text: "$0 { § }"}),
		}),
		"Kotlin": parsing(language{
			fail: "throw NotImplementedError(§)", escaped: "$", separator: "; ",
			functions: words("function_body secondary_constructor anonymous_initializer lambda_literal"),
			blocks:    words("statements"),
			lists:     map[string]string{"class_body": "top", "enum_class_body": "enum", "import_list": "imports"},
			rules: rules(
				rule{in: "top", match: `(.* )?(class|object|interface) .*`, text: "$0 {", opens: "type", closes: "};"},
				rule{in: "top type", match: `(.* )?fun .*`, text: "$0 { § };"}),
		}),
		"PHP": parsing(language{
			fail: `throw new \Error(§);`, escaped: "$",
			functions: words("function_definition method_declaration anonymous_function_creation_expression anonymous_function"),
			blocks:    words("compound_statement"),
			lists:     map[string]string{"declaration_list": "type", "enum_declaration_list": "type", "compound_statement": "top"},
			rules: rules(
				rule{in: "top", match: `(\w+ )*(class|trait) .*`, text: "$0 {", opens: "type", closes: "}"},
				rule{in: "top type", match: `((?:\w+ )*?)(?:abstract )?((?:\w+ )*function &?\w+)\(.*`, text: "$1$2(...$$any) { § }"}),
		}),
		"Ruby": parsing(language{
			fail: "raise(NotImplementedError, §)", escaped: "#", separator: "; ",
			functions: words("method singleton_method do_block block"),
			blocks:    words("body_statement block_body then else do"),
			lists:     map[string]string{"body_statement": "top"},
			rules: rules(
				rule{in: "top", match: `(class|module) [^…]*`, text: "$0;", opens: "top", closes: "end;"},
				rule{in: "top", match: `(def [^( ]+).*`, text: "$1(*) §; end;"}),
		}),
	}
})

// parsing completes a language whose stubs parse and fail, but need not build.
func parsing(l language) *language {
	l.elided = "z"
	l.loads = func(*file, *node) bool { return false }
	l.finish = func(f *file) {
		for _, s := range f.slots {
			text := f.declare(s)
			if s.spill && text != "" {
				text = l.separator + text
			}
			f.replace(s.start, s.end, text)
		}
	}
	return &l
}

// quote returns s as a string literal on one line.
func (l *language) quote(s string) string {
	var b strings.Builder
	for _, r := range s {
		switch {
		case !unicode.IsPrint(r):
			b.WriteByte(' ')
		case strings.ContainsRune(`\"`+l.escaped, r):
			b.WriteString(`\` + string(r))
		case r > unicode.MaxASCII && l.wide == utf16Escape:
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&b, l.wide, unit)
			}
		case r > unicode.MaxASCII && l.wide != "":
			fmt.Fprintf(&b, l.wide, r)
		default:
			b.WriteRune(r)
		}
	}
	return `"` + b.String() + `"`
}

const utf16Escape = `\u%04x`
