/** What a user who is not an admin may see of definitions, queries and errors. */
@NullMarked
package io.sluice.engine.visibility;

import org.jspecify.annotations.NullMarked;
