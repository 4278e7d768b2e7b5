// Puts the host behind an *http.Transport, since libraries insist on that type and clone it.

package hosthttp

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"strings"
)

func init() {
	// A package that was initialised earlier may hold this one.
	if earlier, ok := http.DefaultTransport.(*http.Transport); ok {
		Attach(earlier)
	}
	// The dialers are for clones, which lose the protocols. Only the protocols see a request's deadline.
	transport := &http.Transport{}
	Attach(transport)
	transport.RegisterProtocol("http", Transport{})
	transport.RegisterProtocol("https", Transport{})
	http.DefaultTransport = transport
}

// Attach makes a transport of your own, or of a library's, send its requests through the host. Each may take 10 s.
// The host does the TLS and chooses any proxy, so TLSClientConfig and Proxy have no effect.
func Attach(transport *http.Transport) {
	transport.DialContext, transport.DialTLSContext = dialer("http", ":80"), dialer("https", ":443")
	transport.Proxy, transport.Protocols = nil, nil
	// The host can mask a credential only in a reply that is not compressed.
	transport.DisableCompression = true
	transport.ExpectContinueTimeout = 0
}

func dialer(scheme, defaultPort string) func(context.Context, string, string) (net.Conn, error) {
	return func(_ context.Context, _, address string) (net.Conn, error) {
		near, far := net.Pipe()
		conn := &relayed{Conn: near}
		go func() {
			defer far.Close()
			conn.failure = relay(far, scheme, strings.TrimSuffix(address, defaultPort))
		}()
		return conn, nil
	}
}

// relay hands the one request on a connection to the host, and writes the reply back.
func relay(conn net.Conn, scheme, host string) error {
	request, err := http.ReadRequest(bufio.NewReader(conn))
	if err != nil {
		return err
	}
	request.URL.Scheme, request.URL.Host = scheme, host
	response, err := Transport{}.RoundTrip(request)
	if err != nil {
		return err
	}
	response.Close = true
	return response.Write(conn)
}

// relayed is the client's end of a relay. It ends with the host's error, and not with a bare EOF.
type relayed struct {
	net.Conn
	failure error // set before the other end closes
}

func (r *relayed) Read(into []byte) (int, error) {
	count, err := r.Conn.Read(into)
	if err == io.EOF && r.failure != nil {
		err = r.failure
	}
	return count, err
}
