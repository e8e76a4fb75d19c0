/** The Flink sources that give a stream's messages. */
@NullMarked
package io.sluice.flink.source;

import org.jspecify.annotations.NullMarked;
