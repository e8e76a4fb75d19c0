/** Queries that run with no client: materialized views and standing queries. */
@NullMarked
package io.sluice.gateway.standing;

import org.jspecify.annotations.NullMarked;
