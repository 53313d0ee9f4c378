package journal

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// maxDepth is how far an outline is indented. What lies deeper stays JSON, since each level copies all below it.
const maxDepth = 16

// outline returns a JSON value as indented lines, with its strings as plain text.
// It leaves out the marks for a provider's cache, which move from one request to the next.
func outline(value any) string { return outlineAt(value, 0) }

func outlineAt(value any, depth int) string {
	if depth == maxDepth {
		flat, _ := json.Marshal(value) // It came from JSON.
		return string(flat)
	}
	var lines []string
	switch value := value.(type) {
	case nil:
	case []any:
		for _, item := range value {
			lines = append(lines, "- "+indented(outlineAt(item, depth+1)))
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			_, isText := value[key].(string)
			switch text := outlineAt(value[key], depth+1); {
			case key == "cache_control", text == "" && !isText:
			case isSealed(key, text):
				lines = append(lines, fmt.Sprintf("%s: (%d characters that only the provider can read)", key, len(text)))
			case strings.Contains(text, "\n"), !isText && strings.Contains(text, " "):
				lines = append(lines, key+":\n  "+indented(text))
			default:
				lines = append(lines, key+": "+text)
			}
		}
	default:
		return fmt.Sprint(value)
	}
	return strings.Join(lines, "\n")
}

func indented(text string) string {
	return strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n  ")
}

// isSealed reports whether a field has the model's thinking in a form that a provider has signed or encrypted.
func isSealed(key, text string) bool {
	return (strings.HasSuffix(key, "signature") || key == "encrypted_content") &&
		len(text) > 100 && !strings.ContainsAny(text, " \n")
}
