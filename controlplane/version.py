"""The release. A checkout is not installed, so package metadata cannot say."""

VERSION = "0.1.0"
