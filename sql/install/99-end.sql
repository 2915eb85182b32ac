DROP PROCEDURE geoprof_define_aggregates(text, text, text[]);
DROP PROCEDURE geoprof_define_type(text, text, text);
DROP PROCEDURE geoprof_define_forms(text, text, text, text, boolean);
DROP FUNCTION geoprof_form_sql(text, text, text, text, text);
