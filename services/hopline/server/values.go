package server

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/docker/go-units"
	"github.com/xhit/go-str2duration/v2"
)

// List is a flag of comma-separated values. Unlike pflag's own it cannot fail,
// so no error quotes a secret.
type List []string

func (l *List) String() string { return strings.Join(*l, ",") }

// Type implements pflag.Value.
func (*List) Type() string { return "list" }

// Values lets a settings file give the list as it is.
func (l *List) Values() *[]string { return (*[]string)(l) }

// Set adds the values in text.
func (l *List) Set(text string) error {
	for value := range strings.SplitSeq(Unquote(text), ",") {
		if value = strings.TrimSpace(value); value != "" {
			*l = append(*l, value)
		}
	}
	return nil
}

// byteSize is a flag such as 512KB or 64MB. The units count in powers of 1024.
type byteSize int64

func (*byteSize) Type() string { return "size" }

func (b *byteSize) String() string {
	return units.CustomSize("%.6g%s", float64(*b), 1024, []string{"", "KB", "MB", "GB", "TB"})
}

func (b *byteSize) Set(text string) error {
	n, err := units.RAMInBytes(strings.TrimSpace(text))
	if err != nil || n < 0 {
		return errors.New("expected a size such as 512KB, 64MB or 2GB")
	}
	*b = byteSize(n)
	return nil
}

// Unquote drops the quotes that a shell needs around a DSN, and that other
// readers of an env file leave in place.
func Unquote(value string) string {
	if len(value) >= 2 && value[0] == '\'' && value[len(value)-1] == '\'' {
		return value[1 : len(value)-1]
	}
	return value
}

// wholeDays is a flag such as 90d, 2160h or a bare 90. It takes no part of a day,
// because "6m" meant as months would delete the log.
type wholeDays time.Duration

const oneDay = wholeDays(24 * time.Hour)

func (*wholeDays) Type() string     { return "days" }
func (d *wholeDays) String() string { return strconv.Itoa(int(*d/oneDay)) + "d" }

func (d *wholeDays) Set(text string) error {
	if _, err := strconv.Atoi(text); err == nil {
		text += "d"
	}
	duration, err := str2duration.ParseDuration(text)
	if err != nil || duration < 0 || wholeDays(duration)%oneDay != 0 {
		return errors.New("expected a whole number of days such as 90d or 720h, at most 106751d")
	}
	*d = wholeDays(duration)
	return nil
}
