package journal

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const lockPoll = 10 * time.Millisecond

// Lock waits until no call, in any process, holds the lock of this name. The system frees the lock of a process that dies.
// Locks are shared by all API keys, as two keys may belong to one account.
func (j *Journal) Lock(ctx context.Context, name string) (unlock func(), err error) {
	path := filepath.Join(j.folder, fmt.Sprintf("%.16x.lock", sha256.Sum256([]byte(name))))
	for {
		lock := flock.New(path)
		if _, err := lock.TryLockContext(ctx, lockPoll); err != nil {
			return nil, Format().Explain(j.folder, err)
		}
		// The last holder removes the file, so a lock counts only on the file that now has the path.
		held, err := lock.Stat()
		if current, gone := os.Stat(path); err == nil && gone == nil && os.SameFile(held, current) {
			return func() {
				_ = os.Remove(path)
				_ = lock.Unlock()
			}, nil
		}
		if _ = lock.Unlock(); err != nil {
			return nil, Format().Explain(j.folder, err)
		}
	}
}
