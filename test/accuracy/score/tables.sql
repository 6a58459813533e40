-- Loads the tables for sqlite3, in their folder, with numbers as numbers and missing cells as NULL.
.import --csv penguins.csv raw_penguins
.import --csv recent-grads.csv raw_grads
.import --csv movies.csv raw_movies
.import --csv avengers.csv raw_avengers
.import --csv northwind-orders.csv raw_orders
.import --csv northwind-customers.csv raw_customers

create table penguins as select species, island,
  nullif(bill_length_mm, 'NA') + 0 bill_length, nullif(bill_depth_mm, 'NA') + 0 bill_depth,
  nullif(flipper_length_mm, 'NA') + 0 flipper, nullif(body_mass_g, 'NA') + 0 mass,
  nullif(sex, 'NA') sex, year + 0 year
from raw_penguins;

create table grads as select Rank + 0 rank, Major_code + 0 code, Major major, Major_category category,
  nullif(Total, '') + 0 total, nullif(Men, '') + 0 men, nullif(Women, '') + 0 women, nullif(ShareWomen, '') + 0 share_women,
  Sample_size + 0 sample_size, Employed + 0 employed, Full_time + 0 full_time, Part_time + 0 part_time,
  Unemployed + 0 unemployed, Unemployment_rate + 0 rate, Median + 0 median, P25th + 0 p25, P75th + 0 p75,
  College_jobs + 0 college_jobs, Non_college_jobs + 0 non_college_jobs, Low_wage_jobs + 0 low_wage_jobs
from raw_grads;

create table movies as select year + 0 year, imdb, replace(replace(title, '&amp;', '&'), '&#39;', '''') title,
  test, clean_test, binary, budget + 0 budget, nullif(domgross, '#N/A') + 0 domgross, nullif(intgross, '#N/A') + 0 intgross,
  "budget_2013$" + 0 budget_2013, nullif("decade code", '') + 0 decade_code
from raw_movies;

create table avengers as select nullif("Name/Alias", '') name, Appearances + 0 appearances, "Current?" current, Gender gender,
  Year + 0 year, "Years since joining" + 0 since, Honorary honorary,
  nullif(Death1, '') death1, nullif(Return1, '') return1, nullif(Death2, '') death2
from raw_avengers;

create table orders as select orderID + 0 id, customerID customer, employeeID + 0 employee,
  date(orderDate) ordered, date(requiredDate) required, date(shippedDate) shipped, shipVia + 0 via, freight + 0 freight,
  shipName ship_name, shipCity ship_city, nullif(shipRegion, 'NULL') ship_region, shipCountry ship_country,
  strftime('%Y', orderDate) + 0 year
from raw_orders;

create table customers as select customerID customer, companyName company, contactName contact, contactTitle title, city,
  nullif(region, 'NULL') region, nullif(postalCode, 'NULL') postal, country, phone, nullif(fax, 'NULL') fax
from raw_customers;

create view sales as select * from orders join customers using (customer);
