package secrets

import "strings"

// A credential is a place where a line's syntax announces a secret. Whether the
// value there is one is for its label to say.
type credential struct {
	place
	label label
	bare  bool // outside any string or comment: in code, it would be an expression
}

var (
	// What may stand between a name and its quoted value.
	beforeString = lazy(`^(?:\\?["'` + "`" + `]?\]?\s*(?::=|=>|[!=]==?|[?|]{2}|=|:)` + // password = , "password": , password ==
		`|(?:\[\d*\]|\s*:\s*[\w&'.<>\[\]?| ]{1,40}?|\s+[\w.\[\]]+)\s*=` + // password: str =
		`|"\s+value\s*=` + // <add key="password" value=
		`)\s*(?:\[\]byte\(|String::from\(|[bruL@\\]|u8)?["'` + "`]")
	beforeArgument = lazy(`^(?:["']\s*,|["']\)\s*(?:or|\|\||\?\?)|\(|\s)\s*["']`)
	beforeSetting  = lazy(`^\s*(?:#|//)?\s*(?:-\s+|export\s+|set\s+|ENV\s+|ARG\s+)?(?:[\w-]+\.)*$`)
	afterSetting   = lazy(`^\s*(?::\s|[:?]?=)\s*([^\s"'` + "`" + `=&*!|>{\[(#]\S*(?: [^\s#;]+)*)(?:\s+[#;].*)?\s*$`)
	afterOption    = lazy(`^(?:=|:-)([^\s"'` + "`" + `=&;,(){}<>\\]+)(?:$|[\s"'` + "`" + `&;\\}])`)
	afterProse     = lazy(`^(?::| is| =) ([^\s"'` + "`" + `\\]*[[:alnum:]!])[.,?)]?(?:\s|$)`)
	afterTag       = lazy(`^>([^<>\s]+)</`)

	urlPassword  = lazy(`://[^\s:/@"'` + "`" + `]*:([^\s/"'` + "`" + `]+)@[\w\[${%]`)
	curlPassword = lazy(`\s(?:-u|--user)[ =]["']?[^\s:"']+:([^\s"'\\]+)`)
	authHeader   = lazy(`\b(?:Bearer|Basic) ([\w.~+/=-]{8,})`)
)

// credentials returns the places in line that are announced as secrets.
func credentials(line string) []credential {
	var found []credential
	var syntax *lineSyntax
	for start, i := 0, 0; i <= len(line); i++ {
		if i < len(line) && (isAlnum(line[i]) || line[i] == '_' || line[i] == '-') {
			continue
		}
		if l, ok := labelOf(line[start:i]); ok {
			if syntax == nil {
				syntax = syntaxOf(line)
			}
			if c, ok := valueAfter(line, place{start, i}, syntax); ok {
				c.label = l
				found = append(found, c)
			}
		}
		start = i + 1
	}
	add := func(matches [][]int, l label) {
		for _, m := range matches {
			if p := (place{m[2], m[3]}); !escaped(line, p.end) {
				found = append(found, credential{place: p, label: l})
			}
		}
	}
	if strings.Contains(line, "://") && strings.Contains(line, "@") {
		add(urlPassword().FindAllStringSubmatchIndex(line, -1), label{"password", true})
	}
	if strings.Contains(line, "curl ") {
		add(curlPassword().FindAllStringSubmatchIndex(line, -1), label{"password", true})
	}
	if strings.Contains(line, "Bearer ") || strings.Contains(line, "Basic ") {
		add(authHeader().FindAllStringSubmatchIndex(line, -1), label{"token", false})
	}
	return found
}

// valueAfter finds the value that line gives to a name.
func valueAfter(line string, name place, syntax *lineSyntax) (credential, bool) {
	before, rest := line[:name.start], line[name.end:]
	around, inString := syntax.stringAt(name.start)
	quote := 0
	// In `ok ? "password" : "text"` the colon assigns nothing.
	ternary := strings.HasSuffix(strings.TrimRight(before, `"' `), "?") && strings.HasPrefix(strings.TrimLeft(rest, `"' `), ":")
	if m := beforeString().FindStringIndex(rest); m != nil && !ternary {
		quote = name.end + m[1] - 1
	} else if m := beforeArgument().FindStringIndex(rest); m != nil && takesArgument(before, name.of(line), rest) {
		quote = name.end + m[1] - 1
	}
	// In `"password: " + p + "!"` the quote ends a string and starts none.
	if quote > 0 && (!inString || quote != around.end) {
		var end int
		if line[quote-1] == '\\' { // a string within a string
			end = quote + 1 + strings.Index(line[quote+1:], line[quote-1:quote+1])
		} else {
			end = closingQuote(line, quote)
		}
		spills := inString && quote < around.end && end >= around.end
		return credential{place: place{quote + 1, end}}, end > quote && !spills && !escaped(line, end)
	}

	at := func(m []int) place { return place{name.end + m[2], name.end + m[3]} }
	inText := inString || syntax.comment <= name.start
	if m := afterTag().FindStringSubmatchIndex(rest); m != nil && strings.HasSuffix(before, "<") {
		return credential{place: at(m)}, true
	}
	if m := afterProse().FindStringSubmatchIndex(rest); m != nil && !beforeSetting().MatchString(before) {
		v := at(m).of(line)
		return credential{place: at(m), bare: !inText}, isMixed(v) && !isExpression(v)
	}
	if beforeSetting().MatchString(before) {
		if m := afterSetting().FindStringSubmatchIndex(rest); m != nil && !isExpression(at(m).of(line)) {
			return credential{place: at(m), bare: !inText || !isMixed(at(m).of(line))}, true
		}
	}
	if m := afterOption().FindStringSubmatchIndex(rest); m != nil && !strings.HasSuffix(before, "(") {
		return credential{place: at(m), bare: !inText}, !isExpression(at(m).of(line))
	}
	return credential{}, false
}

// takesArgument reports whether a string that merely follows a name is its value:
// getenv("PASSWORD", "x"), setPassword("x"), #define PASSWORD "x", WITH PASSWORD 'x'.
func takesArgument(before, name, rest string) bool {
	switch rest[0] {
	case '(':
		return strings.HasPrefix(strings.ToLower(name), "set") || strings.HasPrefix(strings.ToLower(name), "with")
	case '"', '\'':
		return name == strings.ToUpper(name) && strings.HasSuffix(before, "("+rest[:1])
	}
	return name == strings.ToUpper(name) || strings.HasPrefix(name, "--")
}

var expression = lazy(`^[A-Za-z_][\w.]*[(\[]|^[a-z_]+(?:\.[A-Za-z_]+)+$|^[A-Za-z_.]+[,;]$`)

// isExpression reports whether an unquoted value reads as code, which documents
// and messages quote too.
func isExpression(v string) bool { return expression().MatchString(v) }
