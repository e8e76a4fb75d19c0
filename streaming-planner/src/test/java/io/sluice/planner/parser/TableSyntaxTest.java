package io.sluice.planner.parser;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.core.spi.SluiceException;
import io.sluice.planner.statement.Statement;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The statements that define and change tables, as other databases and tools spell them. */
class TableSyntaxTest {
  private static Statement parse(String sql) {
    return StatementParser.parse(sql, 100);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          create table t (ID bigint not null, at timestamp(6) with time zone, primary key (id)) | CREATE TABLE t (ID BIGINT NOT NULL, at DATETIME, PRIMARY KEY (ID))
          create table t (a float(53) null, b numeric(38,2), c varchar(255) constraint k primary key,) | CREATE TABLE t (a FLOAT, b DECIMAL(38, 2), c STRING NOT NULL, PRIMARY KEY (c))
          create table t (constraint k primary key (b, a), a int, b int) | CREATE TABLE t (a INTEGER NOT NULL, b INTEGER NOT NULL, PRIMARY KEY (b, a))
          create table t (a int default -1 not null, b text default concat('x', 'y') primary key) | CREATE TABLE t (a INTEGER NOT NULL DEFAULT -1, b STRING NOT NULL DEFAULT concat('x', 'y'), PRIMARY KEY (b))
          create table t (a timestamp default current_timestamp, select date default date '2020-01-01') | CREATE TABLE t (a DATETIME DEFAULT current_timestamp, select DATE DEFAULT date '2020-01-01')
          create table t (primary int, constraint int primary key, default int default null null, check int) | CREATE TABLE t (primary INTEGER, constraint INTEGER NOT NULL, default INTEGER DEFAULT null, check INTEGER, PRIMARY KEY (constraint))
          create table t (s struct(default int, b int) not null) | CREATE TABLE t (s STRUCT(default INTEGER, b INTEGER) NOT NULL)
          create table t as select 1 as a | CREATE TABLE t AS select 1 as a
          create table t (primary key (a)) as (select 1 as a) | CREATE TABLE t (PRIMARY KEY (a)) AS (select 1 as a)
          create table t (a int) with (type='jdbc') | CREATE TABLE t (a INTEGER) WITH (type='jdbc')
          create subscription clock with (retain='1d') as select stream * from s | CREATE SUBSCRIPTION clock WITH (retain='1d') AS select stream * from s
          """)
  void aDefinitionIsWrittenAsTextThatParsesBackToIt(String sql, String written) {
    assertThat(StatementText.of((Statement.Create) parse(sql))).isEqualTo(written);
    assertThat(StatementText.of((Statement.Create) parse(written))).isEqualTo(written);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          Insert | insert into t values (1, default), (default, 2)
          Insert | insert into t default values
          Insert | insert into t (select, values) values (1, 2)
          InsertSelect | insert into t (select a from u where a in (1, 2)) union (select 2)
          InsertSelect | insert into t (a, order) with w(a) as (select 1) select a, a from w
          Update | update order o set value = default, year = 1, o.end = 2, update = 3, set = 4 where start = ?
          Update | update t as x set a = case when b then 1 end, count = (select count(*) from t);
          Delete | delete from delete d where d.commit = 1
          Merge | merge into t using u on t.a = u.a when matched and u.b then delete when matched then update set delete = case when u.b then update end when not matched then insert (order) values (default)
          Merge | merge into t using (select 1 a) as u on t.a = u.a when not matched and true then insert values (1) when not matched then insert default values
          ExplainWrite | explain update t set a = 1
          ExplainWrite | explain insert into t (order) select 1
          Query | select * from t for update
          Query | select update, clock, subscription, acknowledge from t x where a = 1 order by a limit 1 for update of x
          Query | select stream * from s join v for system_time as of s.ts as d on d.id = s.k
          Truncate | truncate t
          Truncate | truncate table order;
          AlterTable | alter table if exists t add column if not exists order int default 1 + 2 not null
          AlterTable | alter table t add a int default 1, add column default text
          AlterTable | alter table t add (a int default 1, order text)
          Alter | alter subscription a set (retain='1d')
          Drop | drop table if exists t cascade
          Drop | drop subscription a
          Show | show subscriptions
          Begin | begin
          Begin | start transaction
          Commit | commit work
          Rollback | rollback;
          Acknowledge | acknowledge order to ?
          AdvanceClock | advance clock by interval '1' second
          AdvanceClock | advance clock to timestamp '2020-01-01 00:00:00'
          """)
  void aStatementIsRead(String kind, String sql) {
    assertThat(parse(sql).getClass().getSimpleName()).isEqualTo(kind);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          UNIQUE is not | create table t (a int not null unique)
          UNIQUE is not | create table t (a int, constraint u unique (a))
          CHECK is not | create table t (a int default 1 check (a > 0))
          CHECK is not | create table t (a int, check (a > 0))
          REFERENCES is not | create table t (a int references u (a))
          FOREIGN KEY is not | alter table if exists t add constraint f foreign key (a) references u
          identity | create table t (a bigint generated by default as identity)
          identity | create table t (a bigint auto_increment)
          identity | create table t (a bigserial)
          one PRIMARY KEY | create table t (a int primary key, b int primary key)
          no column | create table t (a int, primary key (b))
          twice | create table t (a int, primary key (a, A))
          cannot be NULL | create table t (a int null primary key)
          not both | create table t (a int null not null)
          at least one column | create table t ()
          a type follows | create table t (a, b)
          lookup table | create table t (a int not null) with (type='jdbc')
          cannot be added | alter table t add a int primary key
          only ADD COLUMN | alter table t drop column a
          write MERGE | insert into t values (1) on conflict do nothing
          CREATE QUERY | insert into t select stream * from s
          plain SELECT | select stream * from s for update
          subquery or MERGE | update t set a = 1 from u
          NOT EXISTS | merge into t using u on true when not matched by source then delete
          no RETURNING | insert into t values (1) returning a
          STRING | create table t (a uuid)
          savepoints | savepoint a
          savepoints | rollback to savepoint a
          """)
  void whatIsNotKeptIsRefusedByName(String reason, String sql) {
    assertThatThrownBy(() -> parse(sql))
        .isInstanceOf(SluiceException.class)
        .hasMessageContaining(reason);
  }
}
