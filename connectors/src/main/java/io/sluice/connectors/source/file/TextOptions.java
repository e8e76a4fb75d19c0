package io.sluice.connectors.source.file;

import java.nio.charset.Charset;

/** How a file is read as text. */
record TextOptions(Charset encoding, long ignoredLines) {}
