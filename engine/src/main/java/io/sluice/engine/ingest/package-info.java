/** Running sources: from their messages, through the time gate, to the queries that read them. */
@NullMarked
package io.sluice.engine.ingest;

import org.jspecify.annotations.NullMarked;
