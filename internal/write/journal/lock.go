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
	return j.lock(ctx, name, (*flock.Flock).TryLockContext)
}

// LockRecord is Lock for a lock that may be shared. While one caller waits to hold it exclusively, no other starts to share it.
func (j *Journal) LockRecord(ctx context.Context, name string, exclusive bool) (unlock func(), err error) {
	leaveQueue, err := j.Lock(ctx, "queue for "+name)
	if err != nil {
		return nil, err
	}
	defer leaveQueue()
	if exclusive {
		return j.Lock(ctx, name)
	}
	return j.lock(ctx, name, (*flock.Flock).TryRLockContext)
}

func (j *Journal) lock(ctx context.Context, name string, acquire func(*flock.Flock, context.Context, time.Duration) (bool, error)) (unlock func(), err error) {
	path := filepath.Join(j.folder, fmt.Sprintf("%.16x.lock", sha256.Sum256([]byte(name))))
	for {
		lock := flock.New(path)
		if _, err := acquire(lock, ctx, lockPoll); err != nil {
			return nil, Format().Explain(j.folder, err)
		}
		current, err := isCurrent(lock)
		if current {
			return func() { release(lock) }, nil
		}
		if _ = lock.Unlock(); err != nil {
			return nil, Format().Explain(j.folder, err)
		}
	}
}

// isCurrent reports whether a lock is on the file that now has its path. The last holder removes the file, so no other lock counts.
func isCurrent(lock *flock.Flock) (bool, error) {
	held, err := lock.Stat()
	current, gone := os.Stat(lock.Path())
	return err == nil && gone == nil && os.SameFile(held, current), err
}

// release frees a lock, and removes its file unless someone else still shares it.
func release(lock *flock.Flock) {
	if lock.RLocked() {
		_ = lock.Unlock()
		_, _ = lock.TryLock()
	}
	if current, _ := isCurrent(lock); current && lock.Locked() {
		_ = os.Remove(lock.Path())
	}
	_ = lock.Unlock()
}
