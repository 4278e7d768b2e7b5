// The turns of a conversation on one TCP connection.

package homeostat

import "encoding/base64"

// A Stream is one turn of a conversation. The package homeostat/hostnet makes a net.Conn of them.
type Stream struct {
	ID   uint32
	Host string
	Port uint16
	Op   StreamOp
	Data []byte // for StreamSend
}

// A StreamOp is what a turn does.
type StreamOp string

// The values of [StreamOp].
const (
	StreamConnect  StreamOp = "connect"
	StreamStartTLS StreamOp = "startTls"
	StreamSend     StreamOp = "send"
	StreamReceive  StreamOp = "receive" // an empty reply means that the other side has closed
	StreamClose    StreamOp = "close"
)

// NewStream returns the first turn of a new conversation, with an ID that no other in this pass has.
func (p *Pass) NewStream(host string, port uint16) Stream {
	return Stream{ID: p.streams.Add(1), Host: host, Port: port, Op: StreamConnect}
}

func (s Stream) extension() Extension {
	arguments := Object{"id": s.ID, "host": s.Host, "port": s.Port, "op": s.Op}
	if s.Op == StreamSend {
		arguments["data"] = bytesJSON(s.Data)
	}
	return Extension{"stream", arguments}
}

func bytesJSON(bytes []byte) Object {
	return Object{"base64": base64.StdEncoding.EncodeToString(bytes)}
}
