package domains

import (
	"context"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/domaindb"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// Files returns the files of a domain that Get or List gave, by path.
func (s *Service) Files(ctx context.Context, domain link.Domain) ([]link.File, error) {
	return domaindb.FilesOf(ctx, s.cfg.Store.Control(), domain.ID)
}

// Certificates returns, by host, what is known of the certificates of domains that Get or List gave.
func (s *Service) Certificates(ctx context.Context, domains ...link.Domain) (map[string]link.Certificate, error) {
	hosts := make([]string, len(domains))
	for i, domain := range domains {
		hosts[i] = domain.Host
	}
	return domaindb.Certificates(ctx, s.cfg.Store.Control(), hosts...)
}

// fileKey checks that the actor may change a domain's files, as whoever may set its redirects can.
func fileKey(actor account.Actor, domain link.Domain, path string) (key link.Key, err error) {
	if err := mayPatch(actor, domain, Patch{}); err != nil {
		return key, err
	}
	path, err = domain.CleanFilePath(path)
	return link.Key{DomainID: domain.ID, Code: path}, err
}

// PutFile adds or replaces a file of a domain that Get gave. The caller limits
// content to link.MaxFileBytes.
func (s *Service) PutFile(ctx context.Context, actor account.Actor, domain link.Domain, path, contentType string, content []byte) (link.File, error) {
	key, err := fileKey(actor, domain, path)
	if err != nil {
		return link.File{}, err
	}
	if len(content) == 0 {
		return link.File{}, problem.Field("file", "empty_file:domain", "is empty")
	}
	// Should a link get there at the same moment, it is the link that is served.
	owners, err := linkdb.Owners(ctx, []linkdb.Place{linkdb.RoutePlace(s.cfg.Store, key)})
	if err != nil {
		return link.File{}, err
	}
	if owners[0] != 0 {
		return link.File{}, problem.New(problem.Conflict, "path_taken", "{path:q} is the code of a link, or was once", key.Code)
	}
	file := link.File{DomainID: domain.ID, Path: key.Code, ContentType: link.FileType(contentType, content), Size: int64(len(content)), UpdatedAt: time.Now().UnixMilli()}
	err = s.cfg.Store.Change(ctx, func(tx store.DB) error {
		if _, err := domaindb.DeleteFile(ctx, tx, key); err != nil {
			return err
		}
		others, err := domaindb.FilesOf(ctx, tx, domain.ID)
		if err != nil {
			return err
		}
		if len(others) >= link.MaxFiles {
			return problem.New(problem.Invalid, "too_many:domain_files", "a domain can have at most {limit} files", link.MaxFiles)
		}
		return domaindb.InsertFile(ctx, tx, file, content)
	})
	if err != nil {
		return link.File{}, err
	}
	s.recordFile(ctx, actor, "domain_file.put", domain, key.Code)
	return file, nil
}

// DeleteFile removes a file of a domain that Get gave, if it is there.
func (s *Service) DeleteFile(ctx context.Context, actor account.Actor, domain link.Domain, path string) error {
	key, err := fileKey(actor, domain, path)
	if err != nil {
		return err
	}
	var found bool
	err = s.cfg.Store.Change(ctx, func(tx store.DB) (err error) {
		found, err = domaindb.DeleteFile(ctx, tx, key)
		return err
	})
	if err == nil && found {
		s.recordFile(ctx, actor, "domain_file.delete", domain, key.Code)
	}
	return err
}

func (s *Service) recordFile(ctx context.Context, actor account.Actor, action string, domain link.Domain, path string) {
	actor.WorkspaceID = domain.WorkspaceID
	s.cfg.Guard.Record(ctx, actor, action, domain.Host, "/"+path)
}
