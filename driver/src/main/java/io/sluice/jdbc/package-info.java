/** Sluice's JDBC driver, and what it offers beyond {@code java.sql}. */
@NullMarked
package io.sluice.jdbc;

import org.jspecify.annotations.NullMarked;
