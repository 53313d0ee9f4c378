package needle

import (
	"bytes"
	"slices"
	"sync"
	"syscall"
)

const chunk = 128 << 10

var buffers = sync.Pool{New: func() any { return new([chunk]byte) }}

// InFile is In for the regular file at abs, which had the given size just now. It is
// false for one that is not text, and true for one that it cannot read or that is in UTF-16.
func (s Set) InFile(abs string, size int64) bool {
	if len(s) == 0 {
		return true
	}
	// An os.File would take twice the system calls.
	file, err := syscall.Open(abs, syscall.O_RDONLY|syscall.O_CLOEXEC|syscall.O_NONBLOCK, 0)
	if err != nil {
		return true
	}
	defer func() { _ = syscall.Close(file) }()
	buffer := buffers.Get().(*[chunk]byte)
	defer buffers.Put(buffer)
	// A letter may take three bytes where its lower case takes one.
	overlap := 3 * len(slices.MaxFunc(s, func(a, b needle) int { return len(a.text) - len(b.text) }).text)
	for kept := 0; kept < chunk/2; {
		n, err := syscall.Read(file, buffer[kept:])
		if err != nil || n == 0 {
			return err != nil
		}
		data := buffer[:kept+n]
		switch {
		case kept == 0 && data[0] >= 0xFE:
			return true
		case bytes.IndexByte(data[:min(len(data), 1024)], 0) >= 0:
			return false
		case s.In(data):
			return true
		}
		if size -= int64(n); size == 0 && len(data) < chunk {
			return false // a further read would only find the end
		}
		kept = copy(buffer[:], data[max(0, len(data)-overlap):])
	}
	return true
}
