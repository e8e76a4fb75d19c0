/** What the built-in sources and formats have in common. */
@NullMarked
package io.sluice.connectors.support;

import org.jspecify.annotations.NullMarked;
