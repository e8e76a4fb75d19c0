/** Logs, keyed rows and checkpoints: what an engine keeps, with no knowledge of what it means. */
@NullMarked
package io.sluice.storage;

import org.jspecify.annotations.NullMarked;
