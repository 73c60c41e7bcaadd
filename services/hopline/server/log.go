package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/cloudwego/hertz/pkg/common/hlog"
	"github.com/cloudwego/kitex/pkg/klog"
	goredis "github.com/redis/go-redis/v9"

	"github.com/hopline/hopline/services/internal/platform/requestid"
)

func newLogger(level, format string) (*slog.Logger, error) {
	var least slog.Level
	if err := least.UnmarshalText([]byte(level)); err != nil {
		return nil, errors.New("--log-level must be debug, info, warn or error")
	}
	options := &slog.HandlerOptions{Level: least}
	switch format {
	case "text":
		return slog.New(requestid.Handler{Handler: slog.NewTextHandler(os.Stderr, options)}), nil
	case "json":
		return slog.New(requestid.Handler{Handler: slog.NewJSONHandler(os.Stderr, options)}), nil
	}
	return nil, errors.New("--log-format must be text or json")
}

// captureLibraryLogs sends the libraries' global loggers to the debug level.
// They complain of every malformed request and every failed dial, which a
// stranger can cause at will and which the callers report in their own words.
func captureLibraryLogs(log *slog.Logger) {
	// Hertz quotes the request that it could not parse, with any key in it.
	hlog.SetLevel(hlog.LevelFatal)
	klog.SetLevel(klog.LevelWarn)
	klog.SetOutput(libraryLog{log.With("library", "kitex")})
	goredis.SetLogger(libraryLog{log.With("library", "redis")})
}

type libraryLog struct{ log *slog.Logger }

func (l libraryLog) Write(line []byte) (int, error) {
	l.log.Debug(strings.TrimSpace(string(line)))
	return len(line), nil
}

func (l libraryLog) Printf(ctx context.Context, format string, args ...any) {
	l.log.DebugContext(ctx, fmt.Sprintf(format, args...))
}
