package secrets

import (
	"path"
	"slices"
	"strings"
)

// KeyFile reports whether the file at a slash-separated path exists to hold
// secrets, and so is closed by default. Letter case does not matter.
func KeyFile(file string) bool {
	file = "/" + strings.ToLower(file)
	name := path.Base(file)
	// A key for the host example.com is a real key.
	return isKeyStore(name) || holdsCredentials(file, name) && !isSample(name)
}

func isSample(name string) bool {
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '.' || r == '-' || r == '_' }) {
		switch part {
		case "example", "examples", "sample", "samples", "template", "tmpl", "tpl", "dist":
			return true
		}
	}
	return false
}

// holdsCredentials knows the files in which tools keep them. Both of its paths are in lower case.
func holdsCredentials(file, name string) bool {
	switch name {
	case ".env", ".envrc", ".flaskenv", ".dev.vars", ".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", "pgpass.conf",
		".my.cnf", ".htpasswd", ".git-credentials", ".dockercfg", ".s3cfg", ".boto", ".vault-token", ".terraformrc",
		"credentials.json", "credentials.toml", "credentials.tfrc.json", "application_default_credentials.json",
		"kubeconfig", "secring.gpg":
		return true
	}
	hasPrefix := func(p string) bool { return strings.HasPrefix(name, p) }
	switch ext := path.Ext(name); {
	case ext == ".env", ext == ".tfstate", strings.HasSuffix(name, ".tfstate.backup"):
		return true
	case slices.ContainsFunc([]string{".env.", ".env-", ".env_", ".env~"}, hasPrefix):
		return true
	case slices.ContainsFunc([]string{"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"}, hasPrefix):
		return ext != ".pub" && kindOf(name) != codeFile
	case ext == ".json" && slices.ContainsFunc([]string{"client_secret", "service-account", "service_account", "serviceaccountkey"}, hasPrefix):
		return true
	}
	return slices.ContainsFunc(
		[]string{"/.aws/credentials", "/.docker/config.json", "/.kube/config", "/.gem/credentials", "/.cargo/credentials"},
		func(s string) bool { return strings.HasSuffix(file, s) })
}

func isKeyStore(name string) bool {
	return slices.Contains([]string{".pem", ".key", ".p8", ".p12", ".pfx", ".ppk", ".jks", ".keystore", ".kdbx"}, path.Ext(name))
}

// A fileKind says how a file writes values.
type fileKind int

const (
	textFile        fileKind = iota // a value needs no quotes
	yamlFile                        // likewise
	codeFile                        // what has no quotes is a name or a number
	translationFile                 // "password" is followed by the word for it
)

func kindOf(file string) fileKind {
	file = strings.ToLower(file)
	ext := path.Ext(file)
	switch ext {
	case ".json", ".yaml", ".yml", ".properties", ".xml":
		for dir := range strings.SplitSeq(path.Dir(file), "/") {
			if slices.Contains([]string{"i18n", "l10n", "lang", "locale", "locales", "translations"}, dir) {
				return translationFile
			}
		}
	}
	switch ext {
	case ".yaml", ".yml":
		return yamlFile
	case ".c", ".cc", ".cjs", ".clj", ".cpp", ".cs", ".cts", ".cxx", ".dart", ".erl", ".ex", ".exs", ".fs", ".go", ".gql",
		".gradle", ".graphql", ".groovy", ".h", ".hcl", ".hh", ".hpp", ".hs", ".ipynb", ".java", ".jl", ".js", ".json",
		".json5", ".jsonc", ".jsonl", ".jsx", ".kt", ".kts", ".lua", ".m", ".mjs", ".ml", ".mm", ".mts", ".nix", ".php",
		".pl", ".pm", ".proto", ".py", ".pyi", ".r", ".rake", ".rb", ".rs", ".scala", ".sql", ".svelte", ".swift", ".tf",
		".tfvars", ".toml", ".ts", ".tsx", ".vb", ".vue", ".zig":
		return codeFile
	}
	return textFile
}
