package redirect

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"sync"
	"time"

	"github.com/hopline/hopline/services/internal/platform/redis"
)

// repeatWindow is how long a node takes the same form for the same visit.
const repeatWindow = 10 * time.Second

// repeats recognises a form that was sent twice, as by a double tap. A browser
// drops the first answer and shows the second, so that must lead to the
// destination too, and neither count nor spend a use.
type repeats struct {
	redis *redis.Client // tells the other nodes; may be nil
	posts sync.Map      // of *post
}

type post struct {
	done chan struct{}
	sent bool // to the destination; set before done is closed
}

// begin reports whether a post with this name has been sent to its destination,
// and waits if one is under way. If not, the caller must say how its own ended.
func (r *repeats) begin(ctx context.Context, name string) (end func(sent bool), repeated bool) {
	mine := &post{done: make(chan struct{})}
	for {
		found, _ := r.posts.LoadOrStore(name, mine)
		first, _ := found.(*post)
		if first == mine {
			break
		}
		if <-first.done; first.sent {
			return nil, true
		}
	}
	endHere := func(sent bool) {
		if mine.sent = sent; sent {
			time.AfterFunc(repeatWindow, func() { r.posts.Delete(name) })
		} else {
			r.posts.Delete(name)
		}
		close(mine.done)
	}
	endElsewhere, repeated := r.redis.Reserve(ctx, "post:"+name, "")
	if repeated {
		endHere(true)
		return nil, true
	}
	return func(sent bool) {
		endElsewhere(sent)
		endHere(sent)
	}, false
}

// postName includes the visitor, so that passing a form on gains nobody a use.
func (v *visit) postName(e *entry) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %s %q", e.linkID, v.addr.String(), v.form.Get(visitField)))
	return hex.EncodeToString(sum[:16])
}
