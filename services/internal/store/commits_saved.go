package store

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/hopline/hopline/services/internal/platform/wait"
	"github.com/hopline/hopline/services/internal/platform/wholefile"
)

// What a process knows of the counts of commits is saved on every server and in
// its --data folder, so that older data is noticed even if it came while nothing ran.
const saveInterval = 2 * time.Second

// commitCounts has the count of each schema, by its index.
type commitCounts map[int]int64

func (c commitCounts) merge(saved []byte) {
	var other commitCounts
	_ = json.Unmarshal(saved, &other) // a copy that is missing or damaged says nothing
	for index, total := range other {
		c[index] = max(c[index], total)
	}
}

func (s *Store) countsFile() string {
	return filepath.Join(s.cfg.Dir, "commits-"+s.Installation.ID+".json")
}

// schemasOn returns a server's schemas, the control schema first.
func (s *Store) schemasOn(server *Server) []DB {
	return slices.DeleteFunc(append([]DB{s.control}, s.Shards()...), func(db DB) bool { return db.Server != server })
}

// onEachServer calls fn side by side, with one schema of each server that has any.
func (s *Store) onEachServer(ctx context.Context, fn func(context.Context, DB)) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	var wg sync.WaitGroup
	for _, server := range s.servers {
		if schemas := s.schemasOn(server); len(schemas) > 0 {
			wg.Go(func() { fn(ctx, schemas[0]) })
		}
	}
	wg.Wait()
}

// savedCounts returns the highest counts of the copies that can be read.
func (s *Store) savedCounts(ctx context.Context) commitCounts {
	copies := make([][]byte, len(s.servers))
	s.onEachServer(ctx, func(ctx context.Context, db DB) {
		_ = db.Get(ctx, &copies[db.Server.Index], "SELECT seen FROM $.accepted_commits WHERE slot = -1")
	})
	file, _ := os.ReadFile(s.countsFile())
	counts := commitCounts{}
	for _, saved := range append(copies, file) {
		counts.merge(saved)
	}
	return counts
}

// keepSaving saves the counts whenever they have changed, and once more when ctx ends.
func (w *Watch) keepSaving(ctx context.Context) {
	var last commitCounts
	save := func(ctx context.Context) {
		counts := commitCounts{}
		for _, db := range w.store.Schemas() {
			counts[db.Index] = w.history(db).before().durable
		}
		if !maps.Equal(counts, last) {
			last = counts
			w.store.saveCounts(ctx, counts)
		}
	}
	wait.Every(ctx, saveInterval, func() { save(ctx) })
	last = nil
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	save(ctx)
}

// saveCounts writes what copies it can, since any one of them is enough. It
// lowers no count that another process has saved.
func (s *Store) saveCounts(ctx context.Context, known commitCounts) {
	with := func(saved []byte) []byte {
		counts := maps.Clone(known)
		counts.merge(saved)
		data, _ := json.Marshal(counts) // numbers always encode
		return data
	}
	if s.cfg.Dir != "" {
		saved, _ := os.ReadFile(s.countsFile())
		_ = wholefile.Write(s.countsFile(), with(saved))
	}
	s.onEachServer(ctx, func(ctx context.Context, db DB) {
		var saved []byte
		if db.Get(ctx, &saved, "SELECT seen FROM $.accepted_commits WHERE slot = -1") == nil {
			_, _ = db.Unheld().Exec(ctx, "UPDATE $.accepted_commits SET seen = ? WHERE slot = -1", with(saved))
		}
	})
}
