/** Queries that run with no client: materialized views and standing queries. */
@NullMarked
package io.sluice.engine.durable;

import org.jspecify.annotations.NullMarked;
