/** Finds row patterns in the partitions of a stream, as MATCH_RECOGNIZE describes them. */
@NullMarked
package io.sluice.core.pattern;

import org.jspecify.annotations.NullMarked;
