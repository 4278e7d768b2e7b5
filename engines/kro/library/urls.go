// Kubernetes' functions on URLs.

package library

import (
	"net/url"
	"strings"

	"cel.dev/cel-go/cel"
)

func urls() []cel.EnvOption {
	of := opaqueType[*url.URL]{cel.OpaqueType("URL"), func(a, b *url.URL) int { return strings.Compare(a.String(), b.String()) }}
	query := cel.MapType(cel.StringType, cel.ListType(cel.StringType))
	return append(of.parsers("url", "isURL", parseURL),
		of.getter("getScheme", cel.StringType, func(it *url.URL) any { return it.Scheme }),
		of.getter("getHost", cel.StringType, func(it *url.URL) any { return it.Host }),
		of.getter("getHostname", cel.StringType, func(it *url.URL) any { return it.Hostname() }),
		of.getter("getPort", cel.StringType, func(it *url.URL) any { return it.Port() }),
		of.getter("getEscapedPath", cel.StringType, func(it *url.URL) any { return it.EscapedPath() }),
		of.getter("getQuery", query, func(it *url.URL) any { return map[string][]string(it.Query()) }),
	)
}

// parseURL takes an absolute URL or path. ParseRequestURI checks that, but knows no fragment.
func parseURL(text string) (*url.URL, error) {
	if _, err := url.ParseRequestURI(text); err != nil {
		return nil, err
	}
	return url.Parse(text)
}
