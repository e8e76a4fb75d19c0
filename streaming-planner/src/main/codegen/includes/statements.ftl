/** The entry point: one statement, with any number of semicolons after it. */
Statement SluiceStatement(SqlText sql) :
{
    final Statement statement;
    final QuerySyntax query;
    final boolean forUpdate;
}
{
    { text = sql; }
    (
        statement = CreateStatement()
    |   statement = AlterStatement()
    |   statement = DropStatement()
    |   statement = ShowStatement()
    |   LOOKAHEAD(1) statement = DescribeStatement()
    |   LOOKAHEAD(1) statement = WriteStatement()
    |   LOOKAHEAD(<TRUNCATE>, { getToken(2).kind != LPAREN }) statement = TruncateStatement()
    |   LOOKAHEAD(1) statement = TransactionStatement()
    |   LOOKAHEAD(<ACKNOWLEDGE> Name()) statement = AcknowledgeStatement()
    |   LOOKAHEAD(2) statement = AdvanceStatement()
    |   LOOKAHEAD(2) statement = QueryControlStatement()
    |   LOOKAHEAD(<EXPLAIN> <STREAM>) <EXPLAIN> <STREAM> {
            statement = new Statement.ShowCreate(ObjectKind.STREAM, OwnName());
        }
    |   LOOKAHEAD(<EXPLAIN> <QUERY> Name()) <EXPLAIN> <QUERY> {
            statement = new Statement.ExplainQuery(OwnName());
        }
    |   LOOKAHEAD(<EXPLAIN> <CREATE> [ <OR> <REPLACE> ] <QUERY>) <EXPLAIN> {
            statement = new Statement.ExplainCreate((Statement.CreateQuery) CreateStatement());
        }
    |   LOOKAHEAD(<EXPLAIN> (<INSERT> | <UPDATE> | <DELETE> | <MERGE>)) <EXPLAIN> {
            statement = new Statement.ExplainWrite(WriteStatement());
        }
    |   <EXPLAIN> [ LOOKAHEAD(2) <PLAN> <FOR> ] query = WholeQuery() {
            statement = new Statement.Explain(query);
        }
    |   query = WholeQuery() forUpdate = ForUpdate(query) {
            statement = new Statement.Query(query, forUpdate);
        }
    )
    ( <SEMICOLON> )* <EOF>
    { return statement; }
}

Statement CreateStatement() :
{
    Statement.OnConflict onConflict = Statement.OnConflict.FAIL;
    final Statement statement;
    final String name;
    final List<Field> columns;
    final List<ComputedSyntax> computed = new ArrayList<ComputedSyntax>();
    final List<Map.Entry<String, String>> entries;
    final List<Map.Entry<String, String>> moreEntries;
    final String target;
    final List<String> targetColumns = new ArrayList<String>();
    final QuerySyntax query;
    final Statement.CreateSchema.Language language;
}
{
    <CREATE> [ <OR> <REPLACE> { onConflict = Statement.OnConflict.REPLACE; } ]
    (
        <STREAM> onConflict = IfNotExists(onConflict) name = OwnName()
        (
            columns = StreamColumns(computed) entries = Options() {
                statement = new Statement.CreateStream(name, onConflict, columns, computed, entries);
            }
        |   entries = Options() <AS> query = WholeQuery() {
                statement = new Statement.CreateDerivedStream(name, onConflict, entries, query);
            }
        )
    |   <TABLE> onConflict = IfNotExists(onConflict) name = OwnName()
        statement = TableDefinition(name, onConflict)
    |   <SUBSCRIPTION> onConflict = IfNotExists(onConflict) name = OwnName()
        entries = Options() <AS> query = WholeQuery() {
            statement = new Statement.CreateSubscription(name, onConflict, entries, query);
        }
    |   <MATERIALIZED> <VIEW> onConflict = IfNotExists(onConflict) name = OwnName()
        entries = Options() <AS> query = WholeQuery() moreEntries = Options() {
            entries.addAll(moreEntries);
            statement = new Statement.CreateView(name, onConflict, entries, query);
        }
    |   <VIEW> onConflict = IfNotExists(onConflict) name = OwnName()
        [ AddColumnNames(targetColumns) ] <AS> query = WholeQuery() {
            statement = new Statement.CreatePlainView(name, onConflict, targetColumns, query);
        }
    |   <SINK> onConflict = IfNotExists(onConflict) name = OwnName() entries = Options() {
            statement = new Statement.CreateSink(name, onConflict, entries);
        }
    |   <QUERY> onConflict = IfNotExists(onConflict) name = OwnName() entries = Options()
        <AS> <INSERT> <INTO> target = OwnName()
        [ LOOKAHEAD(<LPAREN> Name() (<COMMA> | <RPAREN>)) AddColumnNames(targetColumns) ]
        query = WholeQuery() {
            statement =
                new Statement.CreateQuery(name, onConflict, entries, target, targetColumns, query);
        }
    |   <CONNECTION> onConflict = IfNotExists(onConflict) name = Name() entries = Options() {
            statement = new Statement.CreateConnection(name, onConflict, entries);
        }
    |   language = SchemaLanguage() <SCHEMA> onConflict = IfNotExists(onConflict) name = Name()
        <AS> <QUOTED_STRING> {
            statement = new Statement.CreateSchema(
                name, onConflict, language, SqlParserUtil.parseString(token.image));
        }
    )
    { return statement; }
}

Statement.CreateSchema.Language SchemaLanguage() :
{
}
{
    <PROTOBUF> { return Statement.CreateSchema.Language.PROTOBUF; }
|   <AVRO> { return Statement.CreateSchema.Language.AVRO; }
}

List<Field> StreamColumns(List<ComputedSyntax> computed) :
{
    final List<Field> fields = new ArrayList<Field>();
}
{
    <LPAREN>
    [
        AddStreamColumn(fields, computed)
        ( LOOKAHEAD(2) <COMMA> AddStreamColumn(fields, computed) )* [ <COMMA> ]
    ]
    <RPAREN>
    { return fields; }
}

void AddStreamColumn(List<Field> fields, List<ComputedSyntax> computed) :
{
    final String name;
    final Token first;
    final SqlNode expression;
}
{
    LOOKAHEAD({ getToken(2).kind == AS }) name = Name() <AS> { first = getToken(1); }
    expression = Expression(ExprContext.ACCEPT_SUB_QUERY) {
        if (nDynamicParams > 0) {
            throw SqlText.syntaxError(getPos(), "a computed column cannot have parameters");
        }
        computed.add(
            new ComputedSyntax(name, fields.size() + computed.size(), expression, textFrom(first)));
    }
|   AddField(fields)
}

Statement.OnConflict IfNotExists(Statement.OnConflict otherwise) : {}
{
    LOOKAHEAD(2) <IF> <NOT> <EXISTS> {
        if (otherwise == Statement.OnConflict.REPLACE) {
            throw SqlText.syntaxError(getPos(), "write either OR REPLACE or IF NOT EXISTS, not both");
        }
        return Statement.OnConflict.KEEP;
    }
|   { return otherwise; }
}

List<Map.Entry<String, String>> Options() :
{
    final List<Map.Entry<String, String>> entries = new ArrayList<Map.Entry<String, String>>();
}
{
    [ <WITH> AddOptions(entries) ]
    { return entries; }
}

void AddOptions(List<Map.Entry<String, String>> entries) : {}
{
    <LPAREN>
    [ AddOption(entries) ( LOOKAHEAD(2) <COMMA> AddOption(entries) )* [ <COMMA> ] ]
    <RPAREN>
}

void AddOption(List<Map.Entry<String, String>> entries) :
{
    final String key;
    final String value;
    String sign = "";
}
{
    ( <SAVEPOINT> { key = token.image; } | key = Name() ) <EQ>
    (
        <QUOTED_STRING> { value = SqlParserUtil.parseString(token.image); }
    |   <EMPTY_DOUBLE_QUOTES> { value = ""; }
    |   [ <MINUS> { sign = "-"; } ] ( <UNSIGNED_INTEGER_LITERAL> | <DECIMAL_NUMERIC_LITERAL> ) {
            value = sign + token.image;
        }
        // Both a bare word and text in double quotes.
    |   value = Name()
    )
    { entries.add(Map.entry(key, value)); }
}

Statement AlterStatement() :
{
    final Statement statement;
    final String name;
    final List<Field> columns = new ArrayList<Field>();
    final List<ComputedSyntax> computed = new ArrayList<ComputedSyntax>();
    final List<Map.Entry<String, String>> entries = new ArrayList<Map.Entry<String, String>>();
}
{
    <ALTER>
    (
        <STREAM> name = OwnName()
        ( <ADD> [ <COLUMN> ] AddStreamColumn(columns, computed) | <SET> AddOptions(entries) )
        { return new Statement.Alter(ObjectKind.STREAM, name, columns, computed, entries); }
    |   <MATERIALIZED> <VIEW> name = OwnName() <SET> AddOptions(entries)
        { return new Statement.Alter(ObjectKind.VIEW, name, columns, computed, entries); }
    |   <SUBSCRIPTION> name = OwnName() <SET> AddOptions(entries)
        { return new Statement.Alter(ObjectKind.SUBSCRIPTION, name, columns, computed, entries); }
    |   <TABLE> statement = TableAlteration() { return statement; }
    )
}

Statement QueryControlStatement() :
{
    final String name;
    final List<Map.Entry<String, String>> entries;
}
{
    <PAUSE> <QUERY> name = OwnName() { return new Statement.PauseQuery(name); }
|   <RESUME> <QUERY> name = OwnName() entries = Options() {
        return new Statement.ResumeQuery(name, entries);
    }
|   <BACKUP> <TO> <QUOTED_STRING>
    { return new Statement.BackUp(SqlParserUtil.parseString(token.image)); }
|   <CANCEL> <QUERY>
    ( <QUOTED_STRING> { name = SqlParserUtil.parseString(token.image); } | name = Name() )
    { return new Statement.CancelQuery(name); }
}

Statement DropStatement() :
{
    final ObjectKind kind;
    final String name;
    boolean ifExists = false;
    boolean cascade = false;
}
{
    <DROP> kind = KindOfObject() [ LOOKAHEAD(2) <IF> <EXISTS> { ifExists = true; } ]
    name = OwnName() [ <CASCADE> { cascade = true; } | <RESTRICT> ]
    { return new Statement.Drop(kind, name, ifExists, cascade); }
}

ObjectKind KindOfObject() : {}
{
    <STREAM> { return ObjectKind.STREAM; }
|   <TABLE> { return ObjectKind.TABLE; }
|   <MATERIALIZED> <VIEW> { return ObjectKind.VIEW; }
|   <VIEW> { return ObjectKind.PLAIN_VIEW; }
|   <SINK> { return ObjectKind.SINK; }
|   <SUBSCRIPTION> { return ObjectKind.SUBSCRIPTION; }
|   <QUERY> { return ObjectKind.QUERY; }
|   <CONNECTION> { return ObjectKind.CONNECTION; }
|   [ <PROTOBUF> | <AVRO> ] <SCHEMA> { return ObjectKind.SCHEMA; }
}

Statement ShowStatement() :
{
    final ObjectKind kind;
    final String name;
}
{
    <SHOW>
    (
        <STREAMS> { return new Statement.Show(ObjectKind.STREAM); }
    |   <TABLES> { return new Statement.Show(ObjectKind.TABLE); }
    |   <MATERIALIZED> <VIEWS> { return new Statement.Show(ObjectKind.VIEW); }
    |   <VIEWS> { return new Statement.Show(ObjectKind.PLAIN_VIEW); }
    |   <SINKS> { return new Statement.Show(ObjectKind.SINK); }
    |   <SUBSCRIPTIONS> { return new Statement.Show(ObjectKind.SUBSCRIPTION); }
    |   <CONNECTIONS> { return new Statement.Show(ObjectKind.CONNECTION); }
    |   [ <PROTOBUF> | <AVRO> ] <SCHEMAS> { return new Statement.Show(ObjectKind.SCHEMA); }
    |   <QUERIES> { return new Statement.ShowQueries(); }
    |   <CREATE> kind = KindOfObject() name = OwnName() {
            return new Statement.ShowCreate(kind, name);
        }
    )
}

Statement DescribeStatement() :
{
    final SqlIdentifier name;
}
{
    ( <DESCRIBE> | LOOKAHEAD(2) <DESC> )
    ( <STREAM> | <TABLE> | LOOKAHEAD(2) <MATERIALIZED> <VIEW> | LOOKAHEAD(<VIEW> Name()) <VIEW>
    | LOOKAHEAD(<SUBSCRIPTION> Name()) <SUBSCRIPTION> | {} )
    name = CompoundIdentifier()
    { return new Statement.Describe(name.names); }
}

void AddColumnNames(List<String> columns) :
{
    String column;
}
{
    <LPAREN> column = Name() { columns.add(column); }
    ( <COMMA> column = Name() { columns.add(column); } )* <RPAREN>
}

Statement AdvanceStatement() :
{
    final SqlIdentifier stream;
    final boolean relative;
    SqlNode time = null;
}
{
    <ADVANCE>
    (
        <STREAM> stream = CompoundIdentifier() <TO>
        ( <END> | time = Expression(ExprContext.ACCEPT_SUB_QUERY) )
        { return new Statement.Advance(stream.names, time, nDynamicParams); }
    |   <CLOCK> ( <BY> { relative = true; } | <TO> { relative = false; } )
        time = Expression(ExprContext.ACCEPT_SUB_QUERY)
        { return new Statement.AdvanceClock(time, relative, nDynamicParams); }
    )
}

Statement AcknowledgeStatement() :
{
    final String name;
    final SqlNode position;
}
{
    <ACKNOWLEDGE> name = OwnName() <TO> position = Expression(ExprContext.ACCEPT_SUB_QUERY)
    { return new Statement.Acknowledge(name, position, nDynamicParams); }
}

/** The name of an object that users make, which can only be in their own schema. */
String OwnName() :
{
    final SqlIdentifier name;
}
{
    name = CompoundIdentifier() { return Statement.ownName(name); }
}

String Name() :
{
    final SqlIdentifier name;
}
{
    name = SimpleIdentifier() { return name.getSimple(); }
}

/** Whether the token so far ahead is this word, be it a keyword or a name to WordClassifier. */
JAVACODE boolean isWord(int ahead, String word) {
    return getToken(ahead).image.equalsIgnoreCase(word);
}

/** Takes the next tokens if they are these words. */
JAVACODE boolean takeWords(String phrase) {
    final String[] words = phrase.split(" ");
    for (int index = 0; index < words.length; index++) {
        if (!isWord(1 + index, words[index])) {
            return false;
        }
    }
    for (int index = 0; index < words.length; index++) {
        getNextToken();
    }
    return true;
}

JAVACODE SqlParserPos nextPos() {
    return new SqlParserPos(getToken(1).beginLine, getToken(1).beginColumn);
}
