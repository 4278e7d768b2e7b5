// What a manifest asks to touch. All but the harmless part also needs the administrator's grant.

package homeostat

// Owns declares the kind of some of a controller's children.
type Owns struct {
	Kind Kind
	// Namespaces are those beside the parent's. "*" is any that the grant allows.
	Namespaces []string
	// Names, if there are any, are the only ones that the objects may have.
	Names []string
	// Subresources, such as scale, are those that plans may patch.
	Subresources []string
	// Options are the defaults for each child of this kind.
	Options ChildOptions
}

func (o Owns) entry() Object {
	return o.Kind.entry(Object{
		"namespaces": o.Namespaces, "names": o.Names, "subresources": o.Subresources, "options": o.Options.object(),
	})
}

// Reads declares a kind that [Get] and [Find] may see. Namespaces and Names are as in [Owns].
type Reads struct {
	Kind       Kind
	Namespaces []string
	Names      []string
}

func (r Reads) entry() Object {
	return r.Kind.entry(Object{"namespaces": r.Namespaces, "names": r.Names})
}

// Changes declares a kind that plans may change without owning it. It can be read too.
// Namespaces, Names and Subresources are as in [Owns].
type Changes struct {
	Kind         Kind
	Verbs        []string // of patch, delete and evict
	Namespaces   []string
	Names        []string
	Subresources []string
}

func (c Changes) entry() Object {
	return c.Kind.entry(Object{
		"verbs": c.Verbs, "namespaces": c.Namespaces, "names": c.Names, "subresources": c.Subresources,
	})
}

// An Endpoint is where requests may go. With no port, method, path, operation or command named, any is allowed.
type Endpoint struct {
	// Protocol is http, https, tcp or exec.
	Protocol string `json:"protocol"`
	// To holds own/pods, own/services, a host name, *.example.com, an address, a network or *.
	// For exec it holds own/pods or pods/NAME.
	To      []string `json:"to"`
	Ports   []uint16 `json:"ports,omitempty"`
	Methods []string `json:"methods,omitempty"`
	// In Paths, * stands for any text.
	Paths []string `json:"paths,omitempty"`
	// Operations are those of AWS, such as Get*.
	Operations []string `json:"operations,omitempty"`
	// Commands are programs with their arguments. * stands for any text in one, and a last ... for any more.
	Commands [][]string `json:"commands,omitempty"`
	// Secrets are those that requests may name: NAME beside the parent, or NAMESPACE/NAME.
	Secrets []string `json:"secrets,omitempty"`
	// Credentials are for each request that gives none. A login must be named here.
	Credentials *Credentials `json:"credentials,omitempty"`
	// TLS has the defaults for a request's. It does not turn TLS on.
	TLS *TLS `json:"tls,omitempty"`
}
