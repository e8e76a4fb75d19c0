/** What follows the name in a CREATE TABLE. With WITH it is a lookup table. */
Statement TableDefinition(String name, Statement.OnConflict onConflict) :
{
    final TableElements elements = new TableElements(getPos());
    final List<Map.Entry<String, String>> entries = new ArrayList<Map.Entry<String, String>>();
    QuerySyntax query = null;
}
{
    (
        <LPAREN>
        [
            LOOKAHEAD({ getToken(1).kind != RPAREN }) AddTableElement(elements)
            (
                LOOKAHEAD({ getToken(1).kind == COMMA && getToken(2).kind != RPAREN })
                <COMMA> AddTableElement(elements)
            )*
            [ <COMMA> ]
        ]
        <RPAREN>
        [
            <WITH> AddOptions(entries)
            { return new Statement.CreateTable(name, onConflict, elements.lookupColumns(), entries); }
        |   <AS> query = WholeQuery()
        ]
    |   <AS> query = WholeQuery()
    )
    {
        if (nDynamicParams > 0) {
            throw SqlText.syntaxError(
                getPos(), "CREATE TABLE takes no parameters; create the table, then INSERT ... SELECT");
        }
        return new Statement.CreateStoredTable(name, onConflict, elements.schema(query != null), query);
    }
}

Statement TableAlteration() :
{
    final TableElements elements = new TableElements(getPos());
    final boolean ifExists = takeWords("IF EXISTS");
    final String name;
    final boolean ifNotExists;
}
{
    name = OwnName() <ADD> [ <COLUMN> ] { ifNotExists = takeWords("IF NOT EXISTS"); }
    (
        LOOKAHEAD(1) <LPAREN> AddTableElement(elements) ( <COMMA> AddTableElement(elements) )* <RPAREN>
    |   LOOKAHEAD({ true }) AddTableElement(elements)
        (
            LOOKAHEAD(1) <COMMA> {
                final SqlParserPos pos = nextPos();
                if (!takeWords("ADD COLUMN")) {
                    takeWords("ADD");
                }
                if (takeWords("IF NOT EXISTS") != ifNotExists) {
                    throw SqlText.syntaxError(pos, "write IF NOT EXISTS for every column, or for none");
                }
            }
            AddTableElement(elements)
        )*
    )
    { return new Statement.AlterTable(name, ifExists, elements.addedColumns(), ifNotExists); }
}

/** A column may have any name, so a constraint is told by what follows its first word. */
JAVACODE boolean beginsTableConstraint(int ahead) {
    return (isWord(ahead, "PRIMARY") && isWord(ahead + 1, "KEY") && getToken(ahead + 2).kind == LPAREN)
        || ((isWord(ahead, "FOREIGN") || isWord(ahead, "UNIQUE")) && isWord(ahead + 1, "KEY"))
        || ((isWord(ahead, "UNIQUE") || isWord(ahead, "CHECK")) && getToken(ahead + 1).kind == LPAREN);
}

void AddTableElement(TableElements elements) :
{
    final List<String> key = new ArrayList<String>();
    final SqlParserPos pos = nextPos();
    final List<Field> fields = elements.fields();
}
{
    LOOKAHEAD({ beginsTableConstraint(1) || (isWord(1, "CONSTRAINT") && beginsTableConstraint(3)) })
    {
        if (takeWords("CONSTRAINT")) {
            Name();
        }
        if (!takeWords("PRIMARY KEY")) {
            throw TableElements.notKept(getToken(1).image, nextPos());
        }
    }
    AddColumnNames(key) { elements.key(key, pos); }
|
    LOOKAHEAD({ true })
    {
        if (getToken(2).kind == AS) {
            throw SqlText.syntaxError(
                new SqlParserPos(getToken(3).beginLine, getToken(3).beginColumn),
                "only a stream has computed columns; compute this in a view of the table");
        }
        takesConstraints = true;
    }
    AddField(fields) { takesConstraints = false; }
    ( LOOKAHEAD({ TableElements.beginsConstraint(getToken(1).image) }) AddColumnConstraint(elements) )*
}

JAVACODE void AddColumnConstraint(TableElements elements) {
    final SqlParserPos pos = nextPos();
    if (takeWords("CONSTRAINT")) {
        getNextToken();
    } else if (takeWords("NOT NULL")) {
        elements.nullable(false, pos);
    } else if (takeWords("NULL")) {
        elements.nullable(true, pos);
    } else if (takeWords("PRIMARY KEY")) {
        elements.keyOfColumn(pos);
    } else if (takeWords("DEFAULT")) {
        final Token first = getToken(1);
        Expression(ExprContext.ACCEPT_SUB_QUERY);
        if (nDynamicParams > 0) {
            throw SqlText.syntaxError(getPos(), "a DEFAULT cannot have parameters");
        }
        elements.defaultValue(textFrom(first), pos);
    } else {
        throw TableElements.notKept(getToken(1).image, pos);
    }
}
