/** The definitions of streams, connections and schemas, and what depends on what. */
@NullMarked
package io.sluice.engine.catalog;

import org.jspecify.annotations.NullMarked;
