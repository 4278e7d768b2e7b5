//go:build !wasip1

// Plays the other side of a plugin's connections in a test.

package hostnet

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"time"

	"homeostat"
)

// Serve returns a harness's Answer that runs server in a goroutine for each connection, and closes it afterwards.
// TLS is the host's, so the server sees plain text throughout.
func Serve(server func(net.Conn)) func(homeostat.Request) (homeostat.Reply, error) {
	open := map[uint32]*served{}
	return func(request homeostat.Request) (homeostat.Reply, error) {
		stream, ok := request.Exchange.(homeostat.Stream)
		if !ok {
			return homeostat.Reply{}, fmt.Errorf("hostnet.Serve cannot answer a %T", request.Exchange)
		}
		s := open[stream.ID]
		if s == nil && stream.Op != homeostat.StreamConnect {
			return homeostat.Reply{}, net.ErrClosed
		}
		switch stream.Op {
		case homeostat.StreamConnect:
			if s != nil {
				// An earlier pass left it open.
				s.conn.Close()
			}
			open[stream.ID] = start(server)
		case homeostat.StreamSend:
			s.inTurn(func() { s.conn.Write(stream.Data) })
		case homeostat.StreamReceive:
			return s.receive(request.Timeout)
		case homeostat.StreamClose:
			s.inTurn(func() { s.conn.Close() })
			delete(open, stream.ID)
		}
		return homeostat.Reply{}, nil
	}
}

// served is the plugin's end of a pipe.
type served struct {
	conn net.Conn
	done chan struct{} // closed once all that was sent has been written
}

func start(server func(net.Conn)) *served {
	near, far := net.Pipe()
	go func() {
		defer far.Close()
		server(far)
	}()
	return &served{conn: near}
}

// inTurn does not wait, since a pipe has no buffer and the server may be writing too.
func (s *served) inTurn(write func()) {
	before, done := s.done, make(chan struct{})
	s.done = done
	go func() {
		defer close(done)
		if before != nil {
			<-before
		}
		write()
	}()
}

func (s *served) receive(timeout time.Duration) (homeostat.Reply, error) {
	s.conn.SetReadDeadline(time.Now().Add(timeout))
	data := make([]byte, 64<<10)
	count, err := s.conn.Read(data)
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		err = &homeostat.HostError{Reason: "Timeout", Message: "the test's server sent nothing in time"}
	case err == io.EOF:
		err = nil
	}
	return homeostat.Reply{Body: data[:count]}, err
}
