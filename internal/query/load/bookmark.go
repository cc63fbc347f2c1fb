package load

import "time"

// bookmark identifies a call that ran out of time. Its start time is kept for MaxAge, so that the same call can resume.
type bookmark struct {
	tenant    Tenant
	key       string
	freshness Freshness
}

func (o Order) bookmark() bookmark { return bookmark{o.Tenant, o.Key, o.Freshness} }

// isShared says that the bookmark belongs in the store: without it, another replica would find the first loads too old.
func (c *Cache) isShared(order Order) bool { return c.Store != nil && order.Freshness != Fresh }

func (c *Cache) putBookmark(order Order, since time.Time) {
	if c.isShared(order) && c.Store.putBookmark(order, since) {
		return
	}
	name := order.bookmark()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.bookmarks[name] = &since
	time.AfterFunc(MaxAge, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.bookmarks[name] == &since {
			delete(c.bookmarks, name)
		}
	})
}

func (c *Cache) takeBookmark(order Order) (since time.Time, found bool) {
	if c.isShared(order) {
		if since, found = c.Store.takeBookmark(order); found {
			return since, true
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	kept := c.bookmarks[order.bookmark()]
	if kept == nil {
		return time.Time{}, false
	}
	delete(c.bookmarks, order.bookmark())
	return *kept, true
}
