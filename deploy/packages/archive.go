package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"
)

const (
	plain      fs.FileMode = 0o644
	executable fs.FileMode = 0o755
)

// file is a file or folder. Its name has forward slashes, and a folder's ends in one.
type file struct {
	name string
	mode fs.FileMode
	data []byte
}

// tree puts files below root, adds their folders, and sorts all by name.
func tree(root string, files []file) []file {
	all := map[string]file{root + "/": {name: root + "/", mode: fs.ModeDir | executable}}
	for _, f := range files {
		for dir := path.Dir(f.name); dir != "."; dir = path.Dir(dir) {
			name := root + "/" + dir + "/"
			all[name] = file{name: name, mode: fs.ModeDir | executable}
		}
		f.name = root + "/" + f.name
		all[f.name] = f
	}
	return slices.SortedFunc(maps.Values(all), func(a, b file) int { return strings.Compare(a.name, b.name) })
}

func tarGz(files []file, at time.Time) ([]byte, error) {
	var out bytes.Buffer
	compressed := gzip.NewWriter(&out)
	w := tar.NewWriter(compressed)
	for _, f := range files {
		// dpkg does not read the PAX format, which a long name would otherwise bring.
		header := tar.Header{
			Name: f.name, Mode: int64(f.mode.Perm()), Size: int64(len(f.data)), ModTime: at,
			Uname: "root", Gname: "root", Format: tar.FormatGNU,
		}
		if err := w.WriteHeader(&header); err != nil {
			return nil, err
		}
		if _, err := w.Write(f.data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(w.Close(), compressed.Close())
	return out.Bytes(), err
}

func zipped(files []file, at time.Time) ([]byte, error) {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, f := range files {
		header := zip.FileHeader{Name: f.name, Method: zip.Deflate, Modified: at}
		header.SetMode(f.mode)
		content, err := w.CreateHeader(&header)
		if err != nil {
			return nil, err
		}
		if _, err := content.Write(f.data); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return out.Bytes(), err
}

func gzipped(data []byte) ([]byte, error) {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := w.Write(data)
	err = errors.Join(err, w.Close())
	return out.Bytes(), err
}
