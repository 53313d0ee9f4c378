package model

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
)

var (
	errCut       = errors.New("the reply broke off")
	errNotAModel = errors.New("the server's answer is not a model's reply")
)

// decode reads a response: server-sent events, or one JSON object from a
// server that does not stream. A failed read counts as the end, since the
// decoder knows whether the reply was complete by then.
func decode(body io.Reader, d decoder) (Reply, error) {
	in := bufio.NewReader(unicode.UTF8BOM.NewDecoder().Reader(body))
	first, err := in.ReadByte()
	for err == nil && first <= ' ' { // some servers keep a slow answer alive with blank lines
		first, err = in.ReadByte()
	}
	if err != nil {
		return Reply{}, errCut
	}
	_ = in.UnreadByte() // cannot fail after a read

	if first == '{' {
		data, _ := io.ReadAll(in)
		err = d.whole(data)
	} else {
		err = events(in, d.event)
	}
	reply, incomplete := d.reply()
	if err == nil {
		err = incomplete
	}
	return reply, err
}

// events passes the data of each event to handle, until that reports the last.
// Event names are ignored: both formats repeat them in the data.
func events(in *bufio.Reader, handle func(data []byte) (last bool, err error)) error {
	var data []byte
	isStream := false
	for {
		line, readErr := in.ReadBytes('\n')
		if readErr != nil && readErr != io.EOF {
			return nil // the line is torn
		}
		line = bytes.TrimRight(line, "\r\n")
		field, value, found := bytes.Cut(line, []byte(":"))
		switch string(field) {
		case "data":
			data = append(append(data, value...), '\n')
			isStream = true
		case "error": // older llama.cpp
			return parseComplaint(value)
		case "", "event", "id", "retry":
			isStream = isStream || found
		}
		if len(line) == 0 || readErr != nil {
			if event := bytes.TrimSpace(data); len(event) > 0 {
				if last, err := handle(event); last || err != nil {
					return err
				}
			}
			data = nil
		}
		if readErr != nil {
			cutShort := len(line) > 0 && (bytes.HasPrefix([]byte("data"), line) || bytes.HasPrefix([]byte("event"), line))
			if !isStream && !cutShort {
				return errNotAModel
			}
			return nil
		}
	}
}
