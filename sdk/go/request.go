// Probes and calls: requests to things outside the Kubernetes API.

package homeostat

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"time"
)

// A Request is for [Pass.Probe] or a [Call].
// A Secret in it is NAME beside the parent, or NAMESPACE/NAME. The host reads it, and the plugin never sees it.
type Request struct {
	Exchange Exchange
	// Timeout is how long the whole exchange may take.
	Timeout time.Duration
	// Expect lists the codes with which a call counts as a success.
	Expect      []int
	Until       Until
	TLS         *TLS
	Credentials *Credentials
}

func (r Request) options() Object {
	return Object{
		"timeoutMs":   shortMillis(r.Timeout),
		"expect":      r.Expect,
		"until":       Object{"text": r.Until.Text, "bytes": r.Until.Bytes, "idleMs": shortMillis(r.Until.Idle)}.sparse().orNil(),
		"tls":         r.TLS,
		"credentials": r.Credentials,
	}.sparse()
}

// shortMillis is 0 for no time, and else within the host's range.
func shortMillis(duration time.Duration) int64 {
	if duration == 0 {
		return 0
	}
	return min(max(duration.Milliseconds(), 1), math.MaxUint32)
}

// An Exchange is one of [HTTP], [TCP], [Exec], [Stream] and [Extension].
type Exchange interface {
	isExchange()
}

// HTTP is an HTTP or HTTPS request.
type HTTP struct {
	Method  string // GET if empty
	URL     string
	Headers []Header
	Body    []byte
}

// TCP connects, sends, and reads until the reply ends.
type TCP struct {
	Host string
	Port uint16
	Send []byte
}

// Exec runs a program in a Pod, in its default container unless one is named. No shell takes part.
type Exec struct {
	Pod       Ref
	Container string
	Command   []string
	Stdin     []byte
}

func (HTTP) isExchange()      {}
func (TCP) isExchange()       {}
func (Exec) isExchange()      {}
func (Stream) isExchange()    {}
func (Extension) isExchange() {}

// A Header is one HTTP header.
type Header struct {
	Name  string
	Value string
}

// Until says what ends a TCP reply before the other side closes the connection. Set one field.
type Until struct {
	Text  string        // the first place where it appears
	Bytes int           // this many
	Idle  time.Duration // a silence this long, after the first byte
}

// TLS is a request's TLS. An empty one trusts the system's authorities, and shows no certificate.
type TLS struct {
	// CA is a Secret whose ca.crt is trusted in place of the system's authorities.
	CA string `json:"ca,omitempty"`
	// CAData is the same, as PEM text.
	CAData string `json:"caData,omitempty"`
	// Identity is a Secret whose tls.crt and tls.key are shown to the server.
	Identity string `json:"identity,omitempty"`
	// ServerName is what the certificate must bear, where the request gives an address.
	ServerName string `json:"serverName,omitempty"`
}

// Credentials say how a request proves who sends it.
type Credentials struct {
	Secret string `json:"secret,omitempty"`
	// Key takes the token or the password from another key of the Secret.
	Key string `json:"key,omitempty"`
	// ServiceAccount, as NAMESPACE/NAME, logs in with a token for Audience, in place of a Secret.
	ServiceAccount string       `json:"serviceAccount,omitempty"`
	Audience       string       `json:"audience,omitempty"`
	As             Presentation `json:"as,omitzero"`
}

// A Presentation says where credentials go in a request, or how the host logs in with them.
type Presentation struct {
	json any
}

// MarshalJSON gives the form that a manifest has.
func (p Presentation) MarshalJSON() ([]byte, error) {
	return json.Marshal(p.json)
}

// UnmarshalJSON reads that form, so that a config can hold credentials.
func (p *Presentation) UnmarshalJSON(text []byte) error {
	return json.Unmarshal(text, &p.json)
}

// Bearer presents the Secret's token as a bearer token.
func Bearer() Presentation {
	return Presentation{"bearer"}
}

// Basic presents the Secret's username and password as basic authentication.
func Basic() Presentation {
	return Presentation{"basic"}
}

// InHeader presents the Secret's token as the value of this header.
func InHeader(name string) Presentation {
	return Presentation{Object{"header": name}}
}

// Replacing presents the Secret's password in place of this text, in what a TCP request sends.
func Replacing(text string) Presentation {
	return Presentation{Object{"replace": text}}
}

// A Reply is the answer to a probe or a call.
type Reply struct {
	// Code is the HTTP status or the exit code, and 0 for TCP.
	Code    int
	Headers []Header
	// Body is the HTTP body, the bytes read over TCP, or a command's output.
	Body []byte
	// ErrorOutput is what a command wrote to its standard error.
	ErrorOutput []byte
}

// Header returns the first header of this name, in any case.
func (r Reply) Header(name string) string {
	for _, header := range r.Headers {
		if strings.EqualFold(header.Name, name) {
			return header.Value
		}
	}
	return ""
}

// Decode reads the body as JSON.
func (r Reply) Decode(into any) error {
	if err := decode(string(r.Body), into); err != nil {
		message := fmt.Sprintf("the reply with code %d cannot be decoded: %s", r.Code, err)
		return &HostError{Reason: "Undecodable", Message: message}
	}
	return nil
}

// An Outcome tells what became of a step with a label, in the parent's previous plan.
type Outcome struct {
	Label string
	// Reply is set for a call that was answered, whatever its code. For an action, its Body is the result.
	Reply *Reply
	// Err is nil where the step succeeded, and else a [HostError].
	Err error
}
